import { html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { ChangedFile } from "../data/schema";
import { undo } from "../data/undo.ts";
import { Live } from "../state/live.ts";
import { nameOf } from "./name.ts";

const maxListedFiles = 8;

const countOf = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Offers to undo the file changes of the turns that a rerun from `seq` drops. It adds the field `files` to the
 * surrounding form: "" to leave the files, "undo", or the choice for conflicts.
 */
@customElement("cb-rerun-files")
export class RerunFiles extends LitElement {
  @property() chatId = "";
  @property({ type: Number }) seq = 0;
  readonly preview = new Live(this, "undo", () => undo(this.chatId, this.seq, { later: true, preview: true }));

  /** The form finds only fields in its own tree. */
  protected override createRenderRoot() {
    return this;
  }

  private renderOption(value: string, label: string, hint: string) {
    return html`<label class="option">
      <input type="radio" name="files" required value=${value} ?checked=${value === ""} />
      <span>${label}<br /><span class="muted">${hint}</span></span>
    </label>`;
  }

  private renderUndoOptions(files: ChangedFile[]) {
    const conflicts = files.filter(({ conflict }) => conflict);
    if (!conflicts.length)
      return this.renderOption("undo", "Undo the changes", "You can redo them in the archived chat.");
    const canOverwrite = conflicts.some(({ blocked }) => !blocked);
    return html`
      ${this.renderOption("keep", "Undo, but keep conflicts", "Files marked as a conflict stay as they are.")}
      ${canOverwrite ? this.renderOption("overwrite", "Undo and overwrite conflicts", "Redo in the archived chat brings them back.") : nothing}
    `;
  }

  private renderFile(file: ChangedFile) {
    const note = file.conflict ? `Conflict: ${file.conflict}` : file.leftOut && `Not covered: ${file.leftOut}`;
    return html`<p><code class="plain">${nameOf(file)}</code>${note ? html` <span class=${file.conflict ? "warn" : "muted"}>${note}</span>` : nothing}</p>`;
  }

  override render() {
    const { files = [], expiredTurnCount = 0 } = this.preview.value ?? {};
    const expiredNote = expiredTurnCount
      ? html`<p class="muted">The changes of ${countOf(expiredTurnCount, "dropped turn")} are no longer kept, and cannot be undone.</p>`
      : nothing;
    if (!files.length) return html`${this.preview.alert}${expiredNote}`;
    const listedFiles = files.toSorted((a, b) => Number(!a.conflict) - Number(!b.conflict)).slice(0, maxListedFiles);
    const unlistedCount = files.length - listedFiles.length;
    return html`<fieldset>
      <legend>The dropped turns changed ${countOf(files.length, "file")}</legend>
      <div>
        ${listedFiles.map((file) => this.renderFile(file))}
        ${unlistedCount ? html`<p class="muted">and ${unlistedCount} more</p>` : nothing}
        ${expiredNote}
      </div>
      ${this.renderOption("", "Leave the files as they are", "You can undo them later in the archived chat.")}
      ${this.renderUndoOptions(files)}
    </fieldset>`;
  }
}
