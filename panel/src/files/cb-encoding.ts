import { html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { changeWorkspace } from "../data/files.ts";
import { Action } from "../ui/action.ts";
import { base } from "../ui/styles.ts";
import { getUserLanguages, listEncodings } from "./encodings.ts";
import { previewOptionStyles } from "./styles.ts";

/** Selects the encoding of a text that is not UTF-8, and stores it for the workspace. */
@customElement("cb-encoding")
export class EncodingPicker extends LitElement {
  @property() workspace = "";
  /** The encoding of the text that is shown, or "" if it could not be decoded. */
  @property() decodedAs = "";
  /** The encoding that is selected but not stored yet, or "". */
  @property() previewEncoding = "";
  /** Asks the owner to decode again, with `encoding` or, if that is "", the workspace's. */
  @property({ attribute: false }) preview!: (encoding: string) => void;
  private readonly action = new Action(this);

  private selectEncoding({ target }: Event) {
    this.preview((target as HTMLSelectElement).value);
  }

  private storeEncoding() {
    this.action.run(async () => {
      await changeWorkspace(this.workspace, { encoding: this.previewEncoding });
      this.preview("");
      this.renderRoot.querySelector("select")?.focus();
    });
  }

  override render() {
    const selected = this.previewEncoding || this.decodedAs;
    const encodings = listEncodings(getUserLanguages());
    const isListed = encodings.some(({ name }) => name === selected);
    return html`<div class="row wrap options small">
      <label class="row">Encoding<select @change=${this.selectEncoding}>
        ${isListed ? nothing : html`<option value=${selected} selected ?disabled=${!selected}>${selected || "Choose…"}</option>`}
        ${encodings.map(({ name, description }) => html`<option value=${name} .selected=${name === selected}>${name} (${description})</option>`)}
      </select></label>
      ${this.previewEncoding && this.decodedAs ? html`<button class="primary" @click=${this.storeEncoding}>Use for this workspace</button>` : nothing}
      ${this.action.alert}
    </div>`;
  }

  static override styles = [base, previewOptionStyles];
}
