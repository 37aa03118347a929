import {
  mdiAccountMultipleOutline,
  mdiChevronRight,
  mdiCircleSmall,
  mdiConsoleLine,
  mdiFileEditOutline,
  mdiHomeOutline,
  mdiImageOutline,
  mdiLightbulbOutline,
  mdiToolboxOutline,
  mdiWeb,
} from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { itemTextUrl } from "../data/api.ts";
import type { Item } from "../data/schema";
import { site } from "../state/site.ts";
import { count, parseDiff } from "../text/diff.ts";
import { capitalised, duration, revealed, size, terminalText, withLineBreaks } from "../text/format.ts";
import "../ui/cb-copy.ts";
import "../ui/cb-diff.ts";
import { getLeadingBoldText } from "../text/literals.ts";
import "../ui/cb-markdown.ts";
import { base, icon } from "../ui/styles.ts";

const icons: Record<string, string> = { search: mdiWeb, image: mdiImageOutline, agent: mdiAccountMultipleOutline };
/** The bridge's own tools, whose titles need no server's name beside them. */
const builtIn = new Map([
  ["home", mdiHomeOutline],
  ["browser", mdiWeb],
]);

/** One piece of activity, folded to a line. Its detail is drawn only while open. */
@customElement("cb-step")
export class Step extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) item!: Item;
  @state() private open = false;

  private toggled(event: Event) {
    this.open = (event.target as HTMLDetailsElement).open;
  }

  override render() {
    const { kind, status, text } = this.item;
    const { path, summary, detail } = this.parts();
    const line = html`<span class="row ${status}">${icon(path)}</span>${summary}${this.outcome()}`;
    if (!text && kind !== "command" && kind !== "tool") return html`<p class="line row">${line}</p>`;
    return html`<details @toggle=${this.toggled}>
      <summary class="line row">${line}${icon(mdiChevronRight)}</summary>
      ${this.open ? html`<div class="detail stack">${detail()}${this.wholeText()}</div>` : nothing}
    </details>`;
  }

  private parts() {
    const { kind, status, text, title = "", server = "", fullSize } = this.item;
    const label = revealed(title);
    switch (kind) {
      case "reasoning":
        return {
          path: mdiLightbulbOutline,
          summary: html`<span class="clip">${getLeadingBoldText(text) ?? "Reasoning"}</span>`,
          detail: () => html`<cb-markdown class="muted small" .text=${text}></cb-markdown>`,
        };
      case "command":
        return {
          path: mdiConsoleLine,
          summary: html`<code class="clip">${label}</code>`,
          detail: () => this.terminal(label),
        };
      case "patch": {
        const files = fullSize ? [] : parseDiff(text);
        const [added, removed] = [count(files, "added"), count(files, "removed")];
        return {
          path: mdiFileEditOutline,
          summary: html`<span class="clip">${status === "completed" ? "Changed" : "Change"} ${label}</span>
            ${added ? html`<span class="good">+${added}</span>` : nothing}
            ${removed ? html`<span class="bad">−${removed}</span>` : nothing}`,
          detail: () => html`<cb-diff .diff=${text}></cb-diff>`,
        };
      }
      case "tool": {
        const own = site.attached ? undefined : builtIn.get(server);
        return {
          path: own ?? mdiToolboxOutline,
          summary: html`<span class="clip">${label}</span>${own ? nothing : html`<span class="tag">${server}</span>`}`,
          detail: () => html`<div class="terminal">
            <pre class="arguments plain">${revealed(withLineBreaks(this.item.arguments ?? ""))}</pre>
            <div class="result" tabindex="0"><pre class="plain">${text}</pre></div>
          </div>`,
        };
      }
      default:
        return {
          path: icons[kind] ?? mdiCircleSmall,
          summary: html`<span class="clip">${this.caption(label)}</span>`,
          detail: () => html`<p class="muted small plain">${text}</p>`,
        };
    }
  }

  private caption(title: string) {
    const { kind, status } = this.item;
    const running = status === "running";
    if (kind === "search") return `${running ? "Searching" : "Searched"} the web${title && `: ${title}`}`;
    return kind === "image" && running ? "Making an image" : title || capitalised(kind);
  }

  private outcome() {
    const { kind, status, exitCode, durationMs = 0 } = this.item;
    if (status === "running") return nothing;
    if (status === "completed" && !exitCode)
      return kind !== "command" || durationMs < 1000 ? nothing : html`<span>· ${duration(durationMs)}</span>`;
    if (status !== "completed" && status !== "failed") return html`<span>${capitalised(status)}</span>`;
    return html`<span class="bad">${exitCode ? `Exit ${exitCode}` : "Failed"}</span>`;
  }

  private terminal(command: string) {
    const output = terminalText(this.item.text);
    const silence = this.item.status === "running" ? "No output yet" : "No output";
    return html`<div class="terminal">
      <div class="command row">
        <pre class="grow plain">${command}</pre>
        <cb-copy label="Copy command" .text=${this.item.title ?? ""}></cb-copy>
      </div>
      <div class="output" tabindex="0"><pre class="plain ${output ? "" : "muted"}">${output || silence}</pre></div>
    </div>`;
  }

  private wholeText() {
    const { kind, seq, fullSize } = this.item;
    if (!fullSize) return nothing;
    return html`<p class="muted small">
      Only the ${kind === "command" ? "end" : "beginning"} is shown.
      <a href=${itemTextUrl(this.chatId, seq)} download="${kind}-${seq}.txt">Download all ${size(fullSize)}</a>
    </p>`;
  }

  static override styles = [
    base,
    css`
      .line { min-height: 32px; color: var(--muted); font-size: 0.875rem; white-space: nowrap; }
      .line > .row { flex: none; }
      .running { color: var(--accent); }
      summary { border-radius: 8px; list-style: none; cursor: pointer; }
      summary::-webkit-details-marker { display: none; }
      summary:hover { color: var(--text); }
      summary > .icon:last-child { margin-left: -4px; }
      [open] > summary > .icon:last-child { transform: rotate(90deg); }
      .detail { gap: 6px; margin: 2px 0 10px; }
      cb-markdown { padding-left: 26px; }
      .terminal { border: 1px solid var(--line); border-radius: 12px; background: var(--page); }
      .command { align-items: start; padding: 2px 4px 2px 12px; border-bottom: 1px solid var(--line); }
      .command pre { padding: 6px 0; }
      .command pre::before { content: "$ "; color: var(--muted); }
      .arguments { padding: 8px 12px; border-bottom: 1px solid var(--line); color: var(--muted); }
      .result { max-height: 20rem; padding: 8px 12px; overflow-y: auto; }
      /* Reversed, so that it opens at its end and stays there as output arrives. */
      .output { display: flex; flex-direction: column-reverse; max-height: 20rem; padding: 8px 12px; overflow-y: auto; }
    `,
  ];
}
