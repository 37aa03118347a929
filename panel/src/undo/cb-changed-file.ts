import { mdiChevronDown, mdiChevronRight, mdiOpenInApp } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { ChangeDiff, ChangedFile } from "../data/schema";
import { diffOf } from "../data/undo.ts";
import { openPane } from "../state/pane.ts";
import { capitalised } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import "../ui/cb-diff.ts";
import { base, icon, spinner } from "../ui/styles.ts";
import { nameOf } from "./name.ts";

/** One file of a turn's changes, which unfolds to its diff. */
@customElement("cb-changed-file")
export class ChangedFileView extends LitElement {
  @property() chatId = "";
  @property({ type: Number }) seq = 0;
  @property({ attribute: false }) file!: ChangedFile;
  @state() private open = false;
  private result?: ChangeDiff;
  private previewEncoding = "";
  private readonly action = new Action(this);

  private toggle() {
    this.open = !this.open;
    if (this.result || this.file.leftOut) return;
    this.action.run(() => this.loadDiff(""));
  }

  private async loadDiff(encoding: string) {
    const result = await diffOf(this.chatId, this.seq, this.file.token, encoding);
    if (result.undecodable || result.encoding) await import("../files/cb-encoding.ts");
    this.result = result;
    this.previewEncoding = encoding;
  }

  private readonly previewDiff = (encoding: string) => this.action.queue(() => this.loadDiff(encoding));

  private renderDiff({ diff, workspace, encoding = "", undecodable }: ChangeDiff) {
    const picker = html`<cb-encoding .workspace=${workspace} .decodedAs=${undecodable ? "" : encoding} .previewEncoding=${this.previewEncoding} .preview=${this.previewDiff}></cb-encoding>`;
    return html`${undecodable || encoding ? picker : nothing}<cb-diff .diff=${diff}></cb-diff>`;
  }

  private details() {
    const { leftOut, shared } = this.file;
    return html`<div class="stack details small">
      ${leftOut ? html`<p class="muted">Undo does not cover this. ${leftOut}</p>` : nothing}
      ${shared ? html`<p class="muted">Another chat, a terminal or a person was changing files at the same time, so this may be their work.</p>` : nothing}
      ${this.result ? this.renderDiff(this.result) : nothing}
      ${this.action.busy ? spinner : this.action.alert}
    </div>`;
  }

  override render() {
    const { path, action, undone, leftOut, shared } = this.file;
    const name = nameOf(this.file);
    const exists = action !== (undone ? "added" : "deleted");
    const mark = leftOut ? "No undo" : shared && "Shared";
    return html`<div class="row">
        <button class="grow file" aria-expanded=${this.open} @click=${this.toggle}>
          ${icon(this.open ? mdiChevronDown : mdiChevronRight)}
          <code class="grow plain ${undone ? "muted" : ""}">${name}</code>
          ${mark ? html`<span class="tag">${mark}</span>` : nothing}
          <span class="action ${undone ? "muted" : action}">${undone ? "Undone" : capitalised(action)}</span>
        </button>
        ${
          exists
            ? html`<button class="quiet round" aria-label="Open ${name}" title="Open" @click=${() => openPane("files", path)}>${icon(mdiOpenInApp)}</button>`
            : html`<span class="gap"></span>`
        }
      </div>
      ${this.open ? this.details() : nothing}`;
  }

  static override styles = [
    base,
    css`
      .row { gap: 0; padding-right: 6px; }
      button { outline-offset: -2px !important; }
      .file { flex: 1; padding: 4px 6px 4px 12px; border: 0; border-radius: 0; font-weight: 400; text-align: start; }
      .file .icon { margin-right: 2px; color: var(--muted); }
      .round .icon { width: 17px; height: 17px; }
      .gap { flex: none; width: 36px; }
      .action { flex: none; font-size: 0.75rem; }
      .added { color: var(--good); }
      .deleted { color: var(--bad); }
      .modified { color: var(--muted); }
      cb-encoding { --options-padding: 0; --options-border: 0; }
      .details { gap: 8px; padding: 2px 12px 12px; }
    `,
  ];
}
