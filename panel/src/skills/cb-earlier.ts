import { css, html } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { EarlierInstructions, Instructions } from "../data/schema";
import { readEarlier, saveInstructions } from "../data/skills.ts";
import { moment, size } from "../text/format.ts";
import { Action, alertOf, reason } from "../ui/action.ts";
import "../ui/cb-diff.ts";
import { Modal } from "../ui/modal.ts";

export const showEarlier = (workspace: string, now: Instructions) =>
  Object.assign(new Earlier(), { workspace, now }).show();

/** The earlier versions of some instructions, each with what restoring it would change. */
@customElement("cb-earlier")
class Earlier extends Modal {
  protected heading = "Earlier versions";
  workspace = "";
  now!: Instructions;
  @state() private chosen = "";
  @state() private shown?: EarlierInstructions;
  @state() private failure = "";
  private readonly action = new Action(this);

  override firstUpdated() {
    super.firstUpdated();
    this.choose(this.now.earlier[0]?.version ?? "");
  }

  private async choose(version: string) {
    [this.chosen, this.shown, this.failure] = [version, undefined, ""];
    try {
      const earlier = await readEarlier(this.workspace, version);
      if (this.chosen === version) this.shown = earlier;
    } catch (error) {
      this.failure = reason(error);
    }
  }

  private restore() {
    const text = this.shown?.text;
    if (text === undefined) return;
    this.action.run(() => saveInstructions(this.workspace, { text, version: this.now.version }).then(this.close));
  }

  protected content() {
    return html`
      <fieldset class="small" aria-label="Version">
        ${this.now.earlier.map(
          ({ version, at, size: bytes }) => html`<label class="option">
            <input type="radio" name="version" .checked=${version === this.chosen} @change=${() => this.choose(version)} />
            <span class="grow">${moment(at)}</span><span class="muted">${size(bytes)}</span>
          </label>`,
        )}
      </fieldset>
      <p class="muted small">Restoring changes these lines. The present text is kept as an earlier version.</p>
      <div class="change" tabindex="0" role="group" aria-label="What restoring changes"><cb-diff .diff=${this.shown?.diff ?? ""}></cb-diff></div>
      ${alertOf(this.failure)}${this.action.alert}
      <div class="row end">
        <button @click=${this.close}>Cancel</button>
        <button class="primary" aria-disabled=${!this.shown || this.action.busy} @click=${this.restore}>Restore</button>
      </div>
    `;
  }

  static override styles = [
    ...Modal.styles,
    css`
      dialog { width: 40rem; height: 36rem; }
      .body { flex: 1; }
      fieldset { max-height: 9.5rem; overflow-y: auto; }
      .body > .change { flex: 1; min-height: 6rem; overflow-y: auto; }
    `,
  ];
}
