import { mdiOpenInNew } from "@mdi/js";
import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { beginSignIn, callbackUrl, finishSignIn, getServer } from "../data/mcp.ts";
import type { McpOverview } from "../data/schema";
import { throughIngress } from "../home/frame.ts";
import { changes } from "../state/store.ts";
import { Action } from "../ui/action.ts";
import { listen } from "../ui/listen.ts";
import { Modal } from "../ui/modal.ts";
import { icon, spinner } from "../ui/styles.ts";

/** Ingress turns away a browser that comes from another site, and sign-in services take only HTTPS or loopback. */
const redirectArrives = !throughIngress && isSecureContext;

export const redirectOf = (all: McpOverview) => (redirectArrives ? callbackUrl() : all.redirect);

export const showSignIn = (name: string, all: McpOverview) =>
  Object.assign(new SignIn(), { name, heading: `Sign in to ${name}`, redirect: redirectOf(all) }).show();

/** An OAuth sign-in, which ends by a redirect or with a pasted address. */
@customElement("cb-mcp-sign-in")
class SignIn extends Modal {
  heading = "";
  name = "";
  redirect = "";
  protected override light = false;
  @state() private page?: URL;
  private readonly action = new Action(this);

  constructor() {
    super();
    for (const subject of ["mcp", "all"]) listen(this, changes, subject, () => this.closeIfDone());
  }

  override firstUpdated() {
    super.firstUpdated();
    this.begin();
  }

  private begin() {
    this.page = undefined;
    this.action.run(async () => {
      this.page = new URL((await beginSignIn(this.name, this.redirect)).url);
    });
  }

  private async closeIfDone() {
    const server = await getServer(this.name).catch(() => undefined);
    if (server && server.state !== "signedOut") this.close();
  }

  private submit(event: SubmitEvent) {
    event.preventDefault();
    const address = String(new FormData(event.target as HTMLFormElement).get("address"));
    this.action.run(() => finishSignIn(address).then(this.close));
  }

  /** The link to the sign-in page leaves the dialog open. */
  protected override pressed() {}

  protected content() {
    const { page, action } = this;
    const again = action.error ? html`<button type="button" @click=${this.begin}>Begin again</button>` : nothing;
    if (!page) {
      return action.error
        ? html`${action.alert}<div class="row">${again}</div>`
        : html`<p class="row small muted">${spinner}Finding its sign-in page…</p>`;
    }
    return html`<form class="stack small" @submit=${this.submit}>
      <p>Sign in at <strong>${page.host}</strong>, in a new tab.</p>
      <div class="row">
        <a class="button primary" href=${page.href} target="_blank" rel="noopener noreferrer">Open the sign-in page${icon(mdiOpenInNew)}</a>
      </div>
      <label>
        ${
          redirectArrives
            ? "This closes by itself when you have signed in. If it does not, paste the address that the tab ended on."
            : "That tab will end on a page at localhost that does not load, which is expected. Copy its whole address and paste it here."
        }
        <input name="address" required placeholder="${this.redirect}?code=…" autocomplete="off" autocapitalize="none" spellcheck="false" />
      </label>
      ${action.alert}
      <div class="row end">${again}<button aria-disabled=${action.busy}>Finish</button></div>
    </form>`;
  }
}
