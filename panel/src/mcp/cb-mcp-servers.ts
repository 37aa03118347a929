import { mdiChevronRight, mdiConnection, mdiPlus } from "@mdi/js";
import { html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { browserStatus, recheckBrowser } from "../data/browser.ts";
import { overview } from "../data/mcp.ts";
import type { McpOverview, McpServer, WorkerPackage } from "../data/schema";
import { Live } from "../state/live.ts";
import { pageHref } from "../state/route.ts";
import { attempt } from "../ui/command.ts";
import { pageFrame, pageStyles, switchOn } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import { showServerForm } from "./cb-mcp-form.ts";
import { reviewToAdd } from "./review.ts";
import { statusLine, statusStyles, toolCount } from "./status.ts";

/** The saved servers, the catalogue, and how the browser stands. */
@customElement("cb-mcp-servers")
export class Servers extends LitElement {
  @property({ type: Boolean }) addon = false;
  private readonly all = new Live(this, "mcp", overview);
  private readonly browser = new Live(this, "browser", browserStatus);

  override render() {
    const all = this.all.value;
    return pageFrame(
      "MCP servers",
      html`
        ${this.all.standIn}
        ${all ? [this.servers(all), all.enabled ? this.catalogue(all) : nothing, this.browserState()] : nothing}
      `,
    );
  }

  private servers(all: McpOverview) {
    const add = html`<button class="primary" @click=${() => showServerForm(all)}>${icon(mdiPlus)}Add a server</button>`;
    const list = html`<ul class="list" ?hidden=${!all.servers.length}>${all.servers.map(serverRow)}</ul>`;
    if (!all.enabled) {
      return html`<div class="hero">
        ${icon(mdiConnection)}<h2>MCP servers are switched off</h2>
        <p class="muted">${switchOn("enable-mcp", this.addon)} ${all.servers.length ? "Your servers are kept until then." : ""}</p>
      </div>${list}`;
    }
    if (!all.servers.length) {
      return html`<div class="hero">
        ${icon(mdiConnection)}<h2>Give Codex more tools</h2>
        <p class="muted">Connect an MCP server and choose which of its tools Codex may use. Codex never sees its secrets.</p>
        ${add}
      </div>`;
    }
    return html`<section class="stack"><div class="row"><h2 class="grow">Your servers</h2>${add}</div>${list}</section>`;
  }

  private catalogue(all: McpOverview) {
    const row = (offered: WorkerPackage) => html`<li class="row">
      <div class="grow"><h3>${offered.name}</h3><p class="muted small">${offered.description}</p></div>
      <button aria-label="Review ${offered.name}" @click=${() => reviewToAdd(offered, all.limits)}>Review</button>
    </li>`;
    const empty = all.packages.length ? "" : "This installation has none.";
    return html`<section class="stack">
      <h2>Isolated servers</h2>
      <p class="muted small">
        These come with Codex Bridge and run on this machine, with no network.
        ${all.stdio ? empty : switchOn("enable-stdio-mcp", this.addon)}
      </p>
      ${all.stdio && !empty ? html`<ul class="list">${all.packages.map(row)}</ul>` : nothing}
    </section>`;
  }

  private browserState() {
    const status = this.browser.value;
    return html`<section class="stack">
      <h2>Browser</h2>
      ${this.browser.alert}
      ${
        status?.state === "failed"
          ? html`<cb-alert>${status.message}</cb-alert>
              <div class="row"><button @click=${() => attempt(recheckBrowser)}>Check the browser again</button></div>`
          : html`<p class="muted small">${status?.message} ${status?.state === "off" ? switchOn("enable-browser", this.addon) : nothing}</p>`
      }
    </section>`;
  }

  static override styles = [pageStyles, statusStyles];
}

const serverRow = (server: McpServer) => html`<li class="link">
  <a class="row" href=${pageHref("mcp", server.name)}>
    <div class="grow">
      <div class="row"><h3 class="clip">${server.name}</h3>${server.toolCount ? html`<span class="tag">${toolCount(server)}</span>` : nothing}${server.changedCount ? html`<span class="tag">${server.changedCount} changed</span>` : nothing}</div>
      <p class="muted small clip">${server.origin ?? "Isolated, on this machine"}</p>
      ${statusLine(server)}
    </div>
    <span class="row muted">${icon(mdiChevronRight)}</span>
  </a>
</li>`;
