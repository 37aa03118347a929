import { mdiHomeEditOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { About } from "../data/schema";
import { pageHref } from "../state/route.ts";
import { pageFrame, pageStyles, switchOn } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import "./cb-house-changes.ts";
import "./cb-house-rules.ts";

/** The Home changes page: the changes, or at the place "settings", what Codex may see and do. */
@customElement("cb-house")
export class House extends LitElement {
  @property({ attribute: false }) about!: About;
  @property({ attribute: false }) place = "";

  override render() {
    const settings = this.place === "settings";
    const tab = (label: string, place: string, current: boolean) =>
      html`<a class="button quiet" href=${pageHref("home", place)} aria-current=${current ? "page" : "false"}>${label}</a>`;
    const on = html`<nav class="row" aria-label="Home tools">${tab("Changes", "", !settings)}${tab("Settings", "settings", settings)}</nav>
      ${settings ? html`<cb-house-rules></cb-house-rules>` : html`<cb-house-changes></cb-house-changes>`}`;
    return pageFrame("Home changes", this.about.homeTools ? on : this.off());
  }

  private off() {
    return html`<div class="hero">
      ${icon(mdiHomeEditOutline)}
      <h2>The home tools are off</h2>
      <p class="muted">
        With them, Codex answers questions about your home and edits its automations, with a diff before and an Undo
        after. What it reads goes to OpenAI.
      </p>
      <p class="muted">
        ${switchOn("enable-home-tools", this.about.addon)}
        ${this.about.addon ? nothing : html`It also needs <code class="flag">--home-url</code>, and an administrator's long-lived access token in <code>CODEX_BRIDGE_HOME_TOKEN</code>.`}
      </p>
    </div>`;
  }

  static override styles = [
    pageStyles,
    css`
      nav .button[aria-current="page"] { background: var(--tint-strong); color: var(--text); }
    `,
  ];
}
