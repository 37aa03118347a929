import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { InstalledPlugin, PluginChoice, PluginPart, PluginReview } from "../data/schema";
import { installPlugin, readPluginFile, reviewPlugin } from "../data/skills.ts";
import { counted, revealed, size } from "../text/format.ts";
import { Action, reason } from "../ui/action.ts";
import { Modal } from "../ui/modal.ts";
import { spinner } from "../ui/styles.ts";

type PluginSummary = InstalledPlugin | PluginReview;
type Plugin = PluginChoice & { title: string };

/** Shows a plugin as its marketplace has it now, to be installed. */
export const review = (plugin: Plugin, installed?: InstalledPlugin) =>
  Object.assign(new Review(), { plugin, installed }).show();

/** Shows a plugin as it was installed. */
export const describe = (installed: InstalledPlugin) =>
  Object.assign(new Review(), { plugin: installed, installed, kept: true }).show();

const kinds: Record<PluginPart["kind"], string> = {
  mcpServer: "MCP servers",
  hook: "Hooks",
  app: "ChatGPT apps",
  command: "Commands",
  agent: "Agents",
  link: "Links to files",
};

@customElement("cb-plugin-review")
class Review extends Modal {
  plugin!: Plugin;
  installed?: InstalledPlugin;
  kept = false;
  @state() private found?: PluginReview;
  @state() private texts = new Map<string, string>();
  private readonly action = new Action(this);

  protected get heading() {
    return this.plugin.title;
  }

  override firstUpdated() {
    super.firstUpdated();
    if (this.kept) return;
    this.action.run(async () => {
      this.found = await reviewPlugin(this.plugin);
    });
  }

  private async read(path: string) {
    const text = await readPluginFile(this.plugin, path).then(({ text }) => text, reason);
    this.texts = new Map(this.texts).set(path, text);
  }

  /** A line that opens on a file's text. */
  private file(path: string, line: unknown) {
    if (!this.found) return html`<li>${line}</li>`;
    const toggled = ({ newState }: ToggleEvent) => newState === "open" && this.read(path);
    return html`<li><details @toggle=${toggled}>
      <summary>${line}</summary><pre class="plain" tabindex="0">${revealed(this.texts.get(path) ?? "…")}</pre>
    </details></li>`;
  }

  private unused({ unused }: PluginSummary) {
    const groups = Object.entries(kinds)
      .map(([kind, label]) => ({ label, names: unused.filter((part) => part.kind === kind).map(({ name }) => name) }))
      .filter(({ names }) => names.length);
    if (!groups.length) return nothing;
    return html`<h3>Will not run</h3>
      <p class="muted">Only skills are used, so those that rely on these may not work.</p>
      <ul>${groups.map(({ label, names }) => html`<li><b>${label}:</b> ${revealed(names.join(", "))}</li>`)}</ul>`;
  }

  private summary(plugin: PluginSummary) {
    const files = this.found?.files ?? [];
    const origin = [
      plugin.version && `Version ${plugin.version}`,
      plugin.author,
      `from ${this.found?.from ?? plugin.marketplace}`,
    ];
    return html`<div class="stack small contents" tabindex="0" role="group" aria-label="Contents">
      <p class="muted">${origin.filter(Boolean).join(" · ")}</p>
      <p ?hidden=${!plugin.description}>${plugin.description}</p>
      <h3 ?hidden=${!plugin.skills.length}>${counted(plugin.skills.length, "skill")}, in every workspace</h3>
      <ul ?hidden=${!plugin.skills.length}>
        ${plugin.skills.map(({ name, description, path, problem }) =>
          this.file(
            path,
            html`<b>$${name}</b> <span class=${problem ? "bad" : "muted"}>${problem ?? description}</span>`,
          ),
        )}
      </ul>
      ${this.unused(plugin)}
      <details ?hidden=${!files.length}>
        <summary>${counted(files.length, "file")}, ${size(files.reduce((sum, file) => sum + file.size, 0))}</summary>
        <ul class="files">${files.map(({ path }) => this.file(path, html`<code>${revealed(path)}</code>`))}</ul>
      </details>
    </div>`;
  }

  private decision(found: PluginReview) {
    if (found.problem) return html`<cb-alert>${found.problem}</cb-alert>`;
    if (found.revision === this.installed?.revision && !this.installed.outdated)
      return html`<p class="muted small">This is installed.</p>`;
    const install = () => this.action.run(() => installPlugin(found).then(this.close));
    return html`<div class="row">
      <p class="grow muted small">Codex follows its skills, so install only what you trust.</p>
      <button class="primary" aria-disabled=${this.action.busy} @click=${install}>${this.installed ? "Update" : "Install"}</button>
    </div>`;
  }

  protected content() {
    const shown = this.kept ? this.installed : this.found;
    const waiting = this.action.busy
      ? html`<p class="row muted small" role="status">${spinner}Looking inside…</p>`
      : nothing;
    return html`${shown ? this.summary(shown) : waiting}${this.action.alert}${this.found ? this.decision(this.found) : nothing}`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      dialog { width: 38rem; }
      .body > .contents { flex: 0 1 auto; min-height: 0; gap: 8px; overflow-y: auto; overflow-wrap: anywhere; }
      h3 { margin-top: 8px; }
      b { font-weight: 500; }
      ul { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; padding: 0; list-style: none; }
      summary { min-height: 24px; outline-offset: -2px; }
      .contents > details { margin-top: 8px; }
      .files { margin: 6px 0 0 16px; gap: 0; }
      pre { max-height: 18rem; margin: 6px 0; padding: 10px 12px; overflow-y: auto; border-radius: 10px; background: var(--tint); }
    `,
  ];
}
