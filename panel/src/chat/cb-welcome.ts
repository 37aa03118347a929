import { mdiConsoleLine, mdiFolderOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { pageHref } from "../state/route.ts";
import "../ui/cb-picker.ts";
import { site } from "../state/site.ts";
import { emit } from "../ui/events.ts";
import { base, hero, icon } from "../ui/styles.ts";

const demoPrompts = ["Tell me what you can do", "Run a command", "Write a file"];
const prompts = ["Tell me what you can do", "Show me what is in this workspace", "Draft a Home Assistant automation"];
const providers = [
  { value: "", name: "Codex" },
  { value: "claude", name: "Claude Code", long: "Claude Code (experimental)" },
];
/** The picker's value for a workspace yet to be named. No folder has this name. */
const another = "/";

/** The new-chat screen: where to work, and what to ask. It sends the chosen workspace as cb-pick, and the provider as cb-provider. */
@customElement("cb-welcome")
export class Welcome extends LitElement {
  @property() workspace = "";
  /** Not set where there is no choice. */
  @property({ attribute: false }) provider?: string;
  @property({ type: Boolean }) demo = false;
  @property({ type: Boolean }) homeTools = false;
  @property({ attribute: false }) existing: string[] = [];
  @state() private starters?: { label: string; prompt: string }[];
  @state() private naming = false;
  @query("input") private input!: HTMLInputElement;

  override async updated() {
    // Failing this, the usual prompts stay.
    if (this.homeTools) this.starters ??= (await import("../house/starters.ts").catch(() => undefined))?.starters;
  }

  private async pick(event: CustomEvent<string>) {
    event.stopPropagation();
    this.naming = event.detail === another;
    emit(this, "cb-pick", this.naming ? "" : event.detail);
    await this.updateComplete;
    if (this.naming) this.input.focus();
  }

  private provide(event: CustomEvent<string>) {
    event.stopPropagation();
    emit(this, "cb-provider", event.detail);
  }

  private get introduction() {
    if (this.provider)
      return "Your own Claude Code works in this folder, and asks as its settings say. This is experimental.";
    if (this.homeTools)
      return "Ask about your home, or have an automation made. Codex keeps its files in one folder, its workspace.";
    const rules = site.attached ? "under the attached server's own sandbox and approvals" : "inside a sandbox";
    return `Codex reads, writes and runs things in one folder, its workspace, ${rules}.`;
  }

  override render() {
    const { provider } = this;
    const names = new Set(this.naming ? this.existing : [...this.existing, this.workspace]);
    const choices = [...[...names].map((name) => ({ value: name, name })), { value: another, name: "New workspace…" }];
    const usual = (this.demo && !provider ? demoPrompts : prompts).map((prompt) => ({ label: prompt, prompt }));
    const starters = this.homeTools && this.starters ? [...(this.demo ? usual : []), ...this.starters] : usual;
    return html`<div class="hero">
      ${icon(mdiConsoleLine)}
      <h2>What shall we work on?</h2>
      <p class="muted">${this.introduction}</p>
      <div class="row wrap">
        ${provider === undefined ? nothing : html`<cb-picker label="Provider" .choices=${providers} .value=${provider} @cb-pick=${this.provide}></cb-picker>`}
        <cb-picker label="Workspace" .icon=${mdiFolderOutline} .choices=${choices}
          .value=${this.naming ? another : this.workspace} @cb-pick=${this.pick}></cb-picker>
        ${
          this.naming
            ? html`<input aria-label="Name of the new workspace" placeholder="Name, such as garden" autocapitalize="off"
                spellcheck="false" @input=${() => emit(this, "cb-pick", this.input.value.trim())} />`
            : nothing
        }
      </div>
      ${provider && !this.naming ? html`<a class="small" href=${pageHref("claude", this.workspace)}>Earlier sessions in this folder</a>` : nothing}
      <slot></slot>
      <div class="row wrap prompts">
        ${starters.map(({ label, prompt }) => html`<button @click=${() => emit(this, "cb-suggest", prompt)}>${label}</button>`)}
      </div>
      <slot name="below"></slot>
    </div>`;
  }

  static override styles = [
    base,
    hero,
    css`
      :host { display: flex; flex: 1; overflow-y: auto; }
      .hero { max-width: min(100%, 42rem); }
      .hero > p { max-width: 24rem; }
      .row { justify-content: center; max-width: 100%; }
      cb-picker { padding: 0 4px; border-radius: 10px; background: var(--tint); }
      .prompts { margin-top: 8px; }
      .prompts button { font-weight: 400; }
    `,
  ];
}
