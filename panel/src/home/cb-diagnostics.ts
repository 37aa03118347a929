import { mdiAlertCircleOutline, mdiCheckCircleOutline, mdiTrayArrowDown } from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property } from "lit/decorators.js";
import { factList } from "../ui/controls.ts";
import "../chat/cb-readiness.ts";
import { status } from "../data/api.ts";
import { browserStatus, recheckBrowser } from "../data/browser.ts";
import type { About, Check, Health } from "../data/schema";
import type { View } from "../shell/pages.ts";
import { Live } from "../state/live.ts";
import { capitalised } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { pageFrame, pageStyles, switchOn } from "../ui/page.ts";
import { icon, spinner } from "../ui/styles.ts";
import { diagnosticsUrl } from "./api.ts";

/** What each readiness check shows when it passes. */
const promises: Record<string, string> = {
  apparmor: "The add-on's AppArmor profile is enforced",
  canaries: "The decoys for these checks are in place",
  namespaces: "A sandbox can be made",
  commands: "Codex runs its commands in the sandbox",
  privileges: "Commands have no privileges and cannot gain any",
  workspace: "The workspace is writable only where the mode allows",
  files: "Your sign-in and other private files are out of reach",
  environment: "Secrets in the environment are out of reach",
  network: "Commands cannot reach the network",
  "apparmor-sandbox": "Commands run under the stricter AppArmor profile",
  "apparmor-shell": "No shell can start outside the sandbox",
};

const browserPromises: Record<string, string> = {
  ...promises,
  chromium: "Chromium is installed",
  privileges: "The browser has no privileges and cannot gain any",
  files: "Your sign-in and your workspaces are out of reach",
  network: "The browser has no network of its own",
  "apparmor-browser": "The browser runs under its own AppArmor profile",
  start: "Chromium starts",
  "chromium-sandbox": "Pages run in Chromium's own sandbox too",
};

/** Whether the bridge is ready and why, with what a bug report needs. */
@customElement("cb-diagnostics")
export class Diagnostics extends LitElement {
  @property({ attribute: false }) about!: About;
  @property({ attribute: false }) health!: Health;
  private readonly browser = new Live(this, "browser", browserStatus);
  private readonly status = new Live(this, "status", status);
  private readonly action = new Action(this);

  override updated(changed: PropertyValues<this>) {
    // Codex reports its version when it starts or is attached, which changes the health.
    if (changed.get("health")) void this.status.refresh();
  }

  override render() {
    const { about, health } = this;
    return pageFrame(
      "Diagnostics",
      html`
      <section class="stack">
        <h2>Readiness</h2>
        ${this.verdict()}
        ${checkList(health.checks, promises)}
      </section>
      <section class="stack">
        <h2>Browser</h2>
        ${this.browser.alert}${this.browserVerdict()}
        ${checkList(this.browser.value?.checks ?? [], browserPromises)}
      </section>
      <section class="stack">
        <h2>This installation</h2>
        <div class="card">
          ${factList([
            ["Codex Bridge", about.version],
            ["Codex", [this.status.value?.codexVersion, about.attached, health.codex].filter(Boolean).join(", ")],
            ["AppArmor", capitalised(health.apparmor)],
          ])}
        </div>
      </section>
      <section class="stack">
        <h2>Reporting a problem</h2>
        <p class="muted small">Attach this file. It holds the above and the kind of machine, but no chats, account details or secrets.</p>
        <a class="button" href=${diagnosticsUrl} download>${icon(mdiTrayArrowDown)}Download diagnostics</a>
      </section>
    `,
    );
  }

  private verdict() {
    const { health } = this;
    if (health.ready && this.about.attached)
      return html`<p class="muted small" role="status">${health.message} The bridge does not check that sandbox.</p>`;
    if (health.reason === "starting" && !this.about.attached)
      return html`<p class="row small" role="status">${spinner}Checking the sandbox…</p>`;
    if (!health.ready) return html`<cb-readiness .health=${health}></cb-readiness>`;
    return html`<p class="muted small" role="status">Ready. The sandbox is checked again each time that Codex starts.</p>`;
  }

  private browserVerdict() {
    if (!this.browser.value) return nothing;
    const { state, message } = this.browser.value;
    if (state === "checking") return html`<p class="row small" role="status">${spinner}Checking the browser…</p>`;
    if (state === "failed")
      return html`<cb-alert>The browser failed a check, so chats go without it.</cb-alert>
        <button aria-disabled=${this.action.busy} @click=${() => this.action.run(recheckBrowser)}>Check the browser again</button>
        ${this.action.alert}`;
    return html`<p class="muted small" role="status">${message} ${state === "off" ? switchOn("enable-browser", this.about.addon) : nothing}</p>`;
  }

  static override styles = [
    pageStyles,
    css`
      li { display: flex; gap: 10px; padding: 6px 0; overflow-wrap: anywhere; }
      li .row { align-self: start; height: 1.5em; }
    `,
  ];
}

const checkList = (checks: Check[], promised: Record<string, string>) =>
  html`<ul class="card" ?hidden=${!checks.length}>${checks.map((check) => checkLine(check, promised[check.name]))}</ul>
    ${checks.some(({ ok }) => !ok) ? html`<p class="muted small">The checks stop at the first that fails.</p>` : nothing}`;

const checkLine = ({ name, ok, detail }: Check, promise?: string) =>
  html`<li class="small">
    <span class="row ${ok ? "good" : "bad"}" role="img" aria-label=${ok ? "Passed" : "Failed"}>
      ${icon(ok ? mdiCheckCircleOutline : mdiAlertCircleOutline)}
    </span>
    <div class="grow">${promise}${detail ? html`<p class="muted">${detail}</p>` : nothing}</div>
    <code class="muted">${name}</code>
  </li>`;

export const view: View = ({ about, health }) =>
  html`<cb-diagnostics .about=${about} .health=${health}></cb-diagnostics>`;
