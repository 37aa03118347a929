import { mdiDeleteOutline, mdiPlus, mdiPuzzleOutline, mdiRefresh, mdiUpdate } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { InstalledPlugin, Marketplace, Plugins } from "../data/schema";
import * as api from "../data/skills.ts";
import { Live } from "../state/live.ts";
import { counted, moment } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import { attempt } from "../ui/command.ts";
import { pageFrame } from "../ui/page.ts";
import { icon, spinner } from "../ui/styles.ts";
import "./cb-catalogue.ts";
import { describe, review } from "./cb-plugin-review.ts";
import { addFolder, addRepository } from "./marketplace-form.ts";
import { rowStyles, toggle } from "./rows.ts";

const openAI = "github.com/openai/plugins";
const promise = "A plugin brings skills to every workspace. Its MCP servers, hooks and apps never run here.";

const removal = (title: string, consequence: string, submit: () => Promise<unknown>) => ({
  name: "remove",
  label: "Remove",
  icon: mdiDeleteOutline,
  dangerous: true,
  run: () =>
    ask({ heading: `Remove ${title}?`, body: html`<p>${consequence}</p>`, verb: "Remove", dangerous: true, submit }),
});

/** The installed plugins, the marketplaces, and their catalogue. */
@customElement("cb-plugins")
export class PluginsPage extends LitElement {
  /** The marketplaces that are being fetched. */
  @state() private fetching: string[] = [];
  private readonly plugins = new Live(this, "plugins", api.listPlugins);

  private async fetch(name: string, work: () => Promise<unknown>) {
    if (this.fetching.includes(name)) return;
    this.fetching = [...this.fetching, name];
    await attempt(work);
    this.fetching = this.fetching.filter((other) => other !== name);
  }

  private installed(plugin: InstalledPlugin) {
    const { name, title, description, enabled, outdated } = plugin;
    const flip = (on: boolean) => attempt(() => api.switchPlugin(name, on)).then(() => this.plugins.refresh());
    const update = { name: "update", label: "Review the update", icon: mdiUpdate, run: () => review(plugin, plugin) };
    const remove = removal(title, "Codex loses its skills from the next turn.", () => api.removePlugin(name));
    return html`<li class="row">
      <button class="entry" @click=${() => (outdated ? update.run() : describe(plugin))}>
        <span class="name">${title}</span> <span class="tag">${outdated ? "Update available" : ""}</span>
        <span class="muted excerpt">${description}</span>
      </button>
      ${toggle(`Use ${title}`, enabled, flip)}
      ${actionsButton(title, () => (outdated ? [update, remove] : [remove]))}
    </li>`;
  }

  private marketplace({ name, title, source, plugins, skipped, fetchedAt, problem }: Marketplace) {
    const facts = [
      counted(plugins, "plugin"),
      skipped && `${skipped} left out for a missing or repeated name`,
      `copied ${moment(fetchedAt)}`,
    ];
    const busy = this.fetching.includes(name);
    return html`<li class="row small">
      <div class="grow">
        <p class="name clip">${title}</p>
        <p class="note muted clip">${source.address ?? `${source.workspace}/${source.folder === "." ? "" : source.folder}`}</p>
        <p class="note ${problem ? "bad" : "muted"}">${problem ?? facts.filter(Boolean).join(" · ")}</p>
      </div>
      <button class="quiet round" aria-label="Refresh ${title}" title="Refresh" aria-disabled=${busy}
        @click=${() => this.fetch(name, () => api.refreshMarketplace(name))}>${busy ? spinner : icon(mdiRefresh)}</button>
      ${actionsButton(title, () => [removal(title, "Plugins that you installed from it stay.", () => api.removeMarketplace(name))])}
    </li>`;
  }

  private sources({ marketplaces }: Plugins) {
    const busy = this.fetching.includes(openAI);
    const added = marketplaces.some(({ source }) => source.address?.includes("openai/plugins"));
    return html`<div class="row wrap sources">
      <button class=${marketplaces.length ? "" : "primary"} ?hidden=${added} aria-disabled=${busy} title=${openAI}
        @click=${() => this.fetch(openAI, () => api.addMarketplace({ address: openAI }))}>${busy ? spinner : icon(mdiPlus)}OpenAI's plugins</button>
      <button aria-label="Add a repository" @click=${addRepository}>${icon(mdiPlus)}Repository</button>
      <button aria-label="Add a folder" @click=${() => attempt(addFolder)}>${icon(mdiPlus)}Folder</button>
    </div>`;
  }

  private content(now: Plugins) {
    const { installed, marketplaces } = now;
    if (!installed.length && !marketplaces.length) {
      return html`<div class="hero">
        ${icon(mdiPuzzleOutline)}<h2>Add a marketplace</h2><p class="muted">${promise}</p>${this.sources(now)}
      </div>`;
    }
    return html`<section class="stack">
        <h2>Installed</h2>
        <p class="muted small">${installed.length ? "" : "None yet. "}${promise}</p>
        <ul class="list" aria-label="Installed" ?hidden=${!installed.length}>
          ${repeat(
            installed,
            ({ name }) => name,
            (plugin) => this.installed(plugin),
          )}
        </ul>
      </section>
      <section class="stack">
        <h2>Marketplaces</h2>
        <ul class="list" aria-label="Marketplaces" ?hidden=${!marketplaces.length}>${marketplaces.map((each) => this.marketplace(each))}</ul>
        ${this.sources(now)}
      </section>
      ${marketplaces.length ? html`<cb-catalogue .plugins=${now}></cb-catalogue>` : nothing}`;
  }

  override render() {
    const now = this.plugins.value;
    return pageFrame("Plugins", html`${this.plugins.standIn}${now ? this.content(now) : nothing}`);
  }

  static override styles = [
    rowStyles,
    css`
      .hero .sources { justify-content: center; }
    `,
  ];
}
