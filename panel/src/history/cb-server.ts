import { css, html, LitElement, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { describeServer } from "../data/history.ts";
import type { AttachedServer, ServerPlugin } from "../data/schema";
import type { View } from "../shell/pages.ts";
import { Live } from "../state/live.ts";
import { site } from "../state/site.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";

export const view: View = () => html`<cb-server></cb-server>`;

/** What applies in attach mode, with that server's plugins and configuration. */
@customElement("cb-server")
export class ServerView extends LitElement {
  private readonly server = new Live(this, "server", describeServer);

  override render() {
    const { value, standIn } = this.server;
    return pageFrame(
      "Attached server",
      html`
      <div class="card stack small" ?hidden=${!site.attached}>
        <p class="plain">Turns run on the app-server at <code>${site.attached}</code>, under its own sandbox, approvals and sign-in. The bridge does not check that sandbox.</p>
        <p class="muted">So the bridge's modes, Undo, terminal, scheduled tasks, skills and tools are off. Change that server's settings on the computer.</p>
      </div>
      ${standIn}${value ? details(value) : nothing}
    `,
    );
  }

  static override styles = [
    pageStyles,
    css`
      dl { margin: 0; }
      dl.list > div { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; padding-block: 8px; overflow-wrap: anywhere; }
    `,
  ];
}

const details = ({ home, plugins, settings }: AttachedServer) => html`
  <h2>Plugins</h2>
  ${plugins.length ? html`<ul class="list">${plugins.map(plugin)}</ul>` : html`<p class="muted small">It has none installed.</p>`}
  <h2>Configuration</h2>
  <p class="muted small plain">Of <code>${home}</code>, with Codex's defaults. Text that could be a secret is hidden.</p>
  <dl class="list small">
    ${settings.map(({ key, value, hidden }) => html`<div><dt><code>${key}</code></dt><dd class="muted">${hidden ? html`<span class="tag">Hidden</span>` : value}</dd></div>`)}
  </dl>`;

const plugin = ({ id, name, version, description, enabled }: ServerPlugin) =>
  html`<li>
    <div class="row"><h3>${name}</h3>${enabled ? nothing : html`<span class="tag">Off</span>`}</div>
    <p class="muted small plain">${[description, `${id} ${version}`].filter(Boolean).join("\n")}</p>
  </li>`;
