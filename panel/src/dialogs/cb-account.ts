import { css, html, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { titleOf } from "../chat/commands.ts";
import { logout, unpair } from "../data/api.ts";
import { throughIngress } from "../home/frame.ts";
import { readiness, who } from "../shell/standing.ts";
import { pageHref } from "../state/route.ts";
import type { Store } from "../state/store.ts";
import { capitalised, counted } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { factList } from "../ui/controls.ts";
import { Modal } from "../ui/modal.ts";

export function showAccount(store: Store) {
  const view = Object.assign(new AccountView(), { store });
  store.subscribe(view);
  return view.show();
}

/** Who is signed in, what is left of their allowance, and the ways to leave. */
@customElement("cb-account")
class AccountView extends Modal {
  protected heading = "Account and status";
  store!: Store;
  private readonly action = new Action(this);

  private signOut() {
    const runningChats = this.store.list?.chats.filter(({ state, provider }) => state === "running" && !provider) ?? [];
    const signOutNow = () => logout().then(this.close);
    if (!runningChats.length) return this.action.run(signOutNow);
    return ask({
      heading: `End ${counted(runningChats.length, "running turn")}?`,
      body: html`<p>Signing out ends the turn in ${runningChats.map((chat) => `“${titleOf(chat)}”`).join(", ")}.</p>
        <p class="muted">What Codex has written so far stays, and so do queued messages.</p>`,
      verb: "Sign out anyway",
      dangerous: true,
      submit: signOutNow,
    });
  }

  private unpair() {
    this.action.run(async () => {
      await unpair();
      this.close();
      this.store.stream.drop();
    });
  }

  protected content() {
    const { about, account, health } = this.store;
    if (!about || !account || !health) return nothing;
    const signedIn = account.state === "signedIn";
    return html`
      ${factList([
        ["ChatGPT", who(account)],
        ["Plan", signedIn && capitalised(account.plan ?? "")],
        ["Status", readiness(health)],
        ["Codex Bridge", about.version],
      ])}
      ${signedIn ? html`<cb-usage full .usage=${account.usage}></cb-usage>` : nothing}
      <p class="muted small">Your chats stay here when you sign out. ${throughIngress ? nothing : "An unpaired browser needs a new link to return."}</p>
      ${about.attached ? html`<p class="warn small">The attached server's own sandbox and sign-in apply. Signing out signs out all of its clients, the terminal and editors included.</p>` : nothing}
      ${this.action.alert}
      <div class="row wrap">
        ${signedIn ? html`<button @click=${this.signOut}>${about.attached ? "Sign out every client" : "Sign out"}</button>` : nothing}
        ${throughIngress ? nothing : html`<button @click=${this.unpair}>Unpair this browser</button>`}
        <a class="button" href=${pageHref("diagnostics")}>Diagnostics</a>
      </div>
    `;
  }

  static override styles = [
    ...Modal.styles,
    css`cb-usage { padding: 10px 12px; border-radius: 12px; background: var(--tint); }`,
  ];
}
