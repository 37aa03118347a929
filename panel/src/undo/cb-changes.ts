import { mdiFileEditOutline, mdiRedo, mdiUndo } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Item } from "../data/schema";
import { changedFiles, undo } from "../data/undo.ts";
import { Live } from "../state/live.ts";
import { Action } from "../ui/action.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-changed-file.ts";
import { confirmUndo } from "./cb-undo.ts";

const firstFiles = 5;
const moreFiles = 200;

/** Lists the files that a turn changed, and offers to undo that. */
@customElement("cb-changes")
export class Changes extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) item!: Item;
  private limit = firstFiles;
  private readonly report = new Live(this, "undo", () => changedFiles(this.chatId, this.item.seq, this.limit));
  private readonly action = new Action(this);

  private async turnRound(redo: boolean) {
    const { chatId, item } = this;
    const plan = await undo(chatId, item.seq, { redo, preview: true });
    confirmUndo(chatId, item.seq, redo, plan).then(() => this.report.refresh());
  }

  private showMore() {
    this.limit += moreFiles;
    this.report.refresh();
  }

  override render() {
    const { chatId, item } = this;
    const { value: report, error } = this.report;
    const undone = report?.undone ?? false;
    const hidden = report ? report.count - report.files.length : 0;
    return html`<div class="box" role="group" aria-label=${item.title ?? ""}>
      <div class="row head small">
        ${icon(mdiFileEditOutline)}<span class="title">${item.title}</span>
        <span class="grow" role="status">${undone ? html`<span class="tag">Undone</span>` : nothing}</span>
        ${
          report
            ? html`<button aria-disabled=${this.action.busy} @click=${() => this.action.run(() => this.turnRound(undone))}>
                ${icon(undone ? mdiRedo : mdiUndo)}${undone ? "Redo" : "Undo"}
              </button>`
            : nothing
        }
      </div>
      ${this.action.alert}
      ${report?.files.map((file) => html`<cb-changed-file .chatId=${chatId} .seq=${item.seq} .file=${file}></cb-changed-file>`)}
      ${hidden ? html`<button class="quiet more" @click=${this.showMore}>Show ${Math.min(hidden, moreFiles)} more${hidden > moreFiles ? ` of ${hidden}` : ""}</button>` : nothing}
      ${!report && error ? html`<p class="small muted plain">${item.text}<br />${error}</p>` : nothing}
      ${report || error ? nothing : Array.from({ length: Math.min(item.changes?.count ?? 0, firstFiles + 1) }, () => html`<div class="room"></div>`)}
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { margin: 8px 0; }
      .box { overflow: hidden; border: 1px solid var(--line); border-radius: 14px; }
      .head { min-height: 46px; padding: 0 8px 0 12px; }
      .head > .icon { color: var(--muted); }
      .title { font-weight: 500; }
      .head button { min-height: 32px; padding: 0 12px 0 10px; }
      cb-changed-file, p, .room { border-top: 1px solid var(--line); }
      .room { height: 37px; }
      .more { width: 100%; min-height: 37px; border-radius: 0; outline-offset: -2px; }
      button.quiet.more { border-top-color: var(--line); }
      p { padding: 8px 12px; }
      cb-alert { margin: 0 8px 8px; }
    `,
  ];
}
