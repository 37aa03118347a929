import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { permit } from "../data/mcp.ts";
import type { McpPolicies, McpPolicy, McpServer, McpTool } from "../data/schema";
import { capitalised, revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import "../ui/cb-alert.ts";
import { pageStyles } from "../ui/page.ts";

const policies: McpPolicy[] = ["allow", "ask", "deny"];
/** From this many tools on, there is a field to find one. */
const many = 10;
/** A description up to this length shows whole. */
const brief = 160;

/** A server's tools, each with its policy. */
@customElement("cb-mcp-tools")
export class Tools extends LitElement {
  @property({ attribute: false }) server!: McpServer;
  @property({ type: Boolean }) locked = false;
  @state() private filter = "";
  private readonly saving = new Action(this);
  private unanswered = 0;
  /** Of the definitions on the screen, which lag behind `server` while a request is pending. */
  private renderedToolsVersion?: string;

  private async choose(choice: McpPolicies) {
    const toolsVersion = this.renderedToolsVersion;
    this.unanswered++;
    await this.saving.queue(async () => {
      this.server = await permit(this.server.name, { ...choice, toolsVersion });
    });
    this.unanswered--;
    this.requestUpdate();
  }

  /** The controls keep what was pressed until the server has had its say. */
  protected override shouldUpdate() {
    return this.unanswered === 0;
  }

  protected override updated() {
    this.renderedToolsVersion = this.server.toolsVersion;
  }

  private search(event: Event) {
    this.filter = (event.target as HTMLInputElement).value.trim().toLowerCase();
  }

  override render() {
    const { tools = [], instructions, state } = this.server;
    if (!tools.length) {
      const listed = ["ready", "connected", "paused"].includes(state);
      return html`<h2>Tools</h2><p class="muted small">${listed ? "The server lists no tools." : "Its tools appear here once it has been reached."}</p>`;
    }
    const shared = policies.find((policy) => tools.every((tool) => tool.policy === policy));
    const shown = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(this.filter));
    return html`<h2>Tools</h2>
      <p class="muted small">
        New tools start denied. An allowed tool can change things even from an Observe chat, and a scheduled task can
        use only allowed ones. Descriptions and labels are the server's own claims.
      </p>
      ${instructions ? html`<details class="small"><summary>What the server tells Codex</summary><p class="plain muted">${revealed(instructions)}</p></details>` : nothing}
      ${tools.length >= many ? html`<input type="search" aria-label="Find a tool" placeholder="Find a tool" @input=${this.search} />` : nothing}
      ${this.saving.alert}
      <ul class="list">
        <li class="row wrap all" ?hidden=${this.filter !== ""}>
          <strong class="grow small">All tools</strong>${this.picker("All tools", shared, (all) => ({ all }))}
        </li>
        ${repeat(
          shown,
          ({ name }) => name,
          (tool) => this.row(tool),
        )}
        ${shown.length ? nothing : html`<li class="muted small">No tool matches.</li>`}
      </ul>`;
  }

  private row(tool: McpTool) {
    const { name, title, description = title ?? "", readOnly, destructive, policy, changed } = tool;
    const text = revealed(description.trim());
    const label = readOnly ? "Only reads" : destructive ? "Can destroy" : "";
    return html`<li class="tool">
      <div class="row wrap">
        <span class="row wrap grow name"><code>${revealed(name)}</code>${label ? html`<span class="tag">${label}</span>` : nothing}</span>
        ${this.picker(name, policy, (chosen) => ({ tools: { [name]: chosen } }))}
      </div>
      ${
        text.length > brief && !changed
          ? html`<details class="muted small"><summary class="clip">${text.slice(0, brief)}</summary><p class="plain">${text}</p></details>`
          : html`<p class="muted small plain">${text}</p>`
      }
      ${changed ? this.renderReview(tool) : nothing}
    </li>`;
  }

  /** Shows the rest of a changed definition. Setting any policy counts as its review. */
  private renderReview({ name, title, description, schema = "{}" }: McpTool) {
    return html`<div class="review small">
      <p><strong>Changed.</strong> The server has changed this tool's description or schema, so it asks until you review it.</p>
      ${title && description ? html`<p class="muted plain">Title: ${revealed(title)}</p>` : nothing}
      <details><summary>Schema</summary><pre class="plain">${revealed(JSON.stringify(JSON.parse(schema), null, 2))}</pre></details>
      <div class="row wrap">
        <button ?disabled=${this.locked} @click=${() => this.choose({ tools: { [name]: "allow" } })}>Allow this version</button>
        <button ?disabled=${this.locked} @click=${() => this.choose({ tools: { [name]: "ask" } })}>Keep asking</button>
      </div>
    </div>`;
  }

  private picker(label: string, now: McpPolicy | undefined, choice: (policy: McpPolicy) => McpPolicies) {
    return html`<div class="picker small" role="radiogroup" aria-label=${label}>
      ${policies.map(
        (policy) => html`<label>
          <input type="radio" name=${label} ?disabled=${this.locked} .checked=${live(policy === now)} @change=${() => this.choose(choice(policy))} />
          ${capitalised(policy)}
        </label>`,
      )}
    </div>`;
  }

  static override styles = [
    pageStyles,
    css`
      :host { display: flex; flex: none; flex-direction: column; gap: 10px; }
      details p { margin-top: 4px; }
      .tool { display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; }
      .name { flex-basis: 6rem; gap: 2px 8px; overflow-wrap: anywhere; }
      .review { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; margin-top: 6px; padding-left: 10px; border-left: 3px solid var(--warn); }
      .all strong { font-weight: 500; }
      .picker { display: flex; flex: none; padding: 2px; border: 1px solid var(--line); border-radius: 18px; }
      .picker label { position: relative; padding: 4px 11px; border-radius: 16px; color: var(--muted); }
      .picker input { position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: pointer; }
      .picker label:has(:checked) { background: var(--accent); color: var(--on-accent); }
      .picker label:last-child:has(:checked) { background: var(--line); color: var(--text); }
      .picker label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px; }
      @media (forced-colors: active) { .picker label:has(:checked) { text-decoration: underline; } }
    `,
  ];
}
