import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { ApiError } from "../data/api.ts";
import type { ChangedFile, ChangeReport, ConflictChoice } from "../data/schema";
import { undo } from "../data/undo.ts";
import { Action } from "../ui/action.ts";
import { Modal } from "../ui/modal.ts";
import { nameOf } from "./name.ts";

const listedAtOnce = 100;

/** Lists what Undo or Redo would do, and does it if the user agrees. */
export const confirmUndo = (chatId: string, seq: number, redo: boolean, plan: ChangeReport) =>
  Object.assign(new UndoDialog(), { chatId, seq, redo, plan }).show();

@customElement("cb-undo")
class UndoDialog extends Modal {
  chatId = "";
  seq = 0;
  redo = false;
  @state() plan!: ChangeReport;
  @state() private choice: ConflictChoice = "";
  @state() private limit = listedAtOnce;
  private readonly action = new Action(this);

  protected get heading() {
    return this.redo ? "Redo this turn's changes?" : "Undo this turn's changes?";
  }

  private async confirm() {
    const { chatId, seq, redo, choice } = this;
    try {
      await undo(chatId, seq, { redo, conflicts: choice });
      this.close();
    } catch (error) {
      // The list is out of date, if a file has changed while it was being read.
      if (error instanceof ApiError && error.code.startsWith("undo_"))
        this.plan = await undo(chatId, seq, { redo, preview: true });
      throw error;
    }
  }

  private section(title: string, files: ChangedFile[], tone = "") {
    if (!files.length) return nothing;
    const hidden = files.length - this.limit;
    const more = () => {
      this.limit += 10 * listedAtOnce;
    };
    const note = ({ conflict, leftOut, blocked }: ChangedFile) =>
      leftOut ?? (conflict && `${conflict}${blocked ? " It stays as it is." : ""}`);
    return html`<section>
      <h3 class=${tone}>${title}</h3>
      <ul>
        ${files.slice(0, this.limit).map((file) => html`<li><code class="plain">${nameOf(file)}</code>${note(file) ? html`<div class="muted">${note(file)}</div>` : nothing}</li>`)}
      </ul>
      ${hidden > 0 ? html`<button class="quiet" @click=${more}>and ${hidden} more</button>` : nothing}
    </section>`;
  }

  private option(choice: ConflictChoice, label: string, hint: string) {
    const choose = () => {
      this.choice = choice;
    };
    return html`<label class="option">
      <input type="radio" name="conflicts" .checked=${this.choice === choice} @change=${choose} />
      <span>${label}<br /><span class="muted">${hint}</span></span>
    </label>`;
  }

  protected content() {
    const [verb, opposite] = this.redo ? ["Redo", "Undo"] : ["Undo", "Redo"];
    const { files } = this.plan;
    const conflicts = files.filter(({ conflict }) => conflict);
    const clear = files.filter(({ conflict, leftOut }) => !conflict && !leftOut);
    const overwritable = conflicts.some(({ blocked }) => !blocked);
    const possible = clear.length > 0 || overwritable;
    const ready = !conflicts.length || this.choice !== "";
    const sections = [
      this.section(
        "Will be restored",
        clear.filter(({ action }) => action !== "deleted"),
      ),
      this.section(
        "Will be removed",
        clear.filter(({ action }) => action === "deleted"),
      ),
      this.section(
        "Not covered, and left as it is",
        files.filter(({ leftOut }) => leftOut),
      ),
    ];
    return html`<div class="stack small">
      ${this.section(conflicts.length === 1 ? "Conflict" : "Conflicts", conflicts, "warn")}
      ${
        conflicts.length && possible
          ? html`<fieldset>
              <legend class="unseen">What to do about conflicts</legend>
              ${this.option("keep", "Keep what is there now", `${verb} only the other files.`)}
              ${overwritable ? this.option("overwrite", "Overwrite it", `${opposite} brings back what is there now.`) : nothing}
            </fieldset>`
          : nothing
      }
      ${sections}
      <p class="muted">${possible ? `No other file is touched, and you can ${opposite.toLowerCase()} this.` : `There is nothing that ${verb} can change.`}</p>
      ${this.action.alert}
      <div class="row end">
        <button @click=${this.close}>Cancel</button>
        ${
          possible
            ? html`<button class="primary" ?disabled=${!ready} aria-disabled=${this.action.busy} @click=${() => this.action.run(() => this.confirm())}>${verb}</button>`
            : nothing
        }
      </div>
    </div>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      h3 { margin-bottom: 4px; font-size: 0.875rem; }
      ul { padding: 0; border-radius: 10px; background: var(--tint); list-style: none; }
      li { padding: 5px 10px; }
      li div { font-size: 0.8125rem; }
    `,
  ];
}
