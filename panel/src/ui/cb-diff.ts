import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { type DiffLine, type FileDiff, parseDiff } from "../text/diff.ts";
import { revealed } from "../text/format.ts";
import { base } from "./styles.ts";

const firstLines = 400;
const signs = { added: "+", removed: "−", context: "", note: "" };

/** A git-style diff, file by file. */
@customElement("cb-diff")
export class Diff extends LitElement {
  @property({ attribute: false }) diff = "";
  @state() private whole = false;

  private showAll() {
    this.whole = true;
  }

  override render() {
    return parseDiff(this.diff).map((file) => {
      const lines = this.whole ? file.lines : file.lines.slice(0, firstLines);
      const hidden = file.lines.length - lines.length;
      return html`<div class="file">
        <div class="name row"><code class="grow plain">${revealed(name(file))}</code><span class="muted">${change(file)}</span></div>
        ${lines.map(line)}
        ${hidden ? html`<button class="quiet" @click=${this.showAll}>Show ${hidden} more lines</button>` : nothing}
      </div>`;
    });
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex-direction: column; gap: 8px; }
      .file { overflow: hidden; border: 1px solid var(--line); border-radius: 12px; }
      .name { padding: 7px 12px; border-bottom: 1px solid var(--line); background: var(--page); font-size: 0.75rem; }
      .line { display: flex; padding-right: 12px; font: 0.8125rem / 1.6 var(--mono); tab-size: 4; }
      .number, .sign { flex: none; color: var(--muted); user-select: none; }
      .number { min-width: 4ch; text-align: right; }
      .sign { width: 3ch; text-align: center; }
      .added { background: color-mix(in srgb, var(--good) 12%, transparent); }
      .removed { background: color-mix(in srgb, var(--bad) 11%, transparent); }
      .note { color: var(--muted); }
    `,
  ];
}

const name = ({ from, to }: FileDiff) => (from && to && from !== to ? `${from} → ${to}` : to || from);

function change({ from, to }: FileDiff): string {
  if (!from) return to && "New";
  return to ? "" : "Deleted";
}

const line = ({ kind, number, text }: DiffLine) =>
  html`<div class="line ${kind}">
    <span class="number">${number}</span><span class="sign">${signs[kind]}</span>
    <span class="grow plain">${revealed(text.replace(/\r$/, ""))}</span>
  </div>`;
