import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import type { PluginListing, PluginQuery, Plugins } from "../data/schema";
import { searchPlugins } from "../data/skills.ts";
import { Lookup } from "../state/lookup.ts";
import { counted } from "../text/format.ts";
import "../ui/cb-more.ts";
import { review } from "./cb-plugin-review.ts";
import { rowStyles } from "./rows.ts";

/** The plugins of all marketplaces, a page at a time. */
@customElement("cb-catalogue")
export class Catalogue extends LitElement {
  @property({ attribute: false }) plugins!: Plugins;
  /** What is shown, with the query that it answers. */
  private readonly lookup = new Lookup(this, {} as PluginQuery, async (query) => ({
    ...(await searchPlugins(query)),
    query,
  }));
  private edition = "";

  override willUpdate() {
    const { marketplaces } = this.plugins;
    const edition = marketplaces.map(({ name, fetchedAt }) => name + fetchedAt).join();
    if (edition === this.edition) return;
    this.edition = edition;
    this.search(marketplaces.some(({ name }) => name === this.lookup.query.marketplace) ? {} : { marketplace: "" }, 0);
  }

  private search(change: PluginQuery, afterMs?: number) {
    this.lookup.ask({ ...this.lookup.query, ...change }, afterMs);
  }

  private readonly more = async () => {
    const { found } = this.lookup;
    if (!found) return;
    const { plugins, total } = await searchPlugins({ ...found.query, offset: found.plugins.length });
    if (found === this.lookup.found) this.lookup.show({ ...found, plugins: [...found.plugins, ...plugins], total });
  };

  private row(plugin: PluginListing) {
    const { title, description, category, skills, problem } = plugin;
    const { installed, marketplaces } = this.plugins;
    const own = installed.find(({ name, marketplace }) => name === plugin.name && marketplace === plugin.marketplace);
    const facts = [
      category,
      skills !== undefined && !problem && (skills ? counted(skills, "skill") : "No skills"),
      marketplaces.length > 1 && plugin.marketplace,
    ];
    return html`<li class="row">
      <button class="entry" @click=${() => review(plugin, own)}>
        <span class="name">${title}</span> <span class="tag">${own ? "Installed" : problem ? "Unavailable" : ""}</span>
        <span class="muted excerpt">${problem ?? description}</span>
        <span class="note muted">${facts.filter(Boolean).join(" · ")}</span>
      </button>
    </li>`;
  }

  override render() {
    const { plugins = [], total, query } = this.lookup.found ?? {};
    const { marketplaces } = this.plugins;
    const value = (event: Event) => (event.target as HTMLInputElement).value;
    return html`<section class="stack">
      <div class="row">
        <h2 class="grow">Catalogue</h2>
        <span class="muted small" role="status">${total === undefined ? "" : counted(total, "plugin")}</span>
      </div>
      <div class="row wrap">
        <input type="search" aria-label="Search plugins" placeholder="Search plugins" maxlength="80"
          @input=${(event: Event) => this.search({ query: value(event) })} />
        <select aria-label="Marketplace" ?hidden=${marketplaces.length < 2} @change=${(event: Event) => this.search({ marketplace: value(event) }, 0)}>
          <option value="" .selected=${!this.lookup.query.marketplace}>All marketplaces</option>
          ${marketplaces.map(({ name, title }) => html`<option value=${name} .selected=${name === this.lookup.query.marketplace}>${title}</option>`)}
        </select>
      </div>
      ${this.lookup.alert}
      <p class="muted small" ?hidden=${total !== 0 || !query?.query}>No plugin holds all of these words.</p>
      <ul class="list" aria-label="Catalogue" ?hidden=${!plugins.length}>${plugins.map((plugin) => this.row(plugin))}</ul>
      ${plugins.length < (total ?? 0) ? keyed(query, html`<cb-more early="below" .load=${this.more}>Show more</cb-more>`) : nothing}
    </section>`;
  }

  static override styles = [
    rowStyles,
    css`
      :host { flex: none; margin-top: 12px; }
      input { flex: 1 1 12rem; }
      select { max-width: 100%; }
    `,
  ];
}
