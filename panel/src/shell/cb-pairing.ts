import { mdiKeyOutline, mdiLinkVariant, mdiShieldAccountOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { identity } from "../data/api.ts";
import { pairingCodeIn } from "../state/route.ts";
import { alertOf } from "../ui/action.ts";
import "../ui/cb-alert.ts";
import { emit } from "../ui/events.ts";
import { base, hero, icon } from "../ui/styles.ts";

const screens = {
  needs_link: {
    picture: mdiLinkVariant,
    title: "Pair this browser",
    text: html`Open the one-time link that Codex Bridge printed when it started. For a new link, run
      <code>codex-bridge pair</code> on the same machine.`,
    field: { label: "Pairing link or code", placeholder: "Or paste the link here" },
  },
  needs_code: {
    picture: mdiKeyOutline,
    title: "Enter the code from the log",
    text: html`Home Assistant could not confirm that you are an administrator. If it has only just started, wait a moment.
      Otherwise open Settings, Apps, Codex Bridge, and copy the last code on the Log tab.`,
    field: { label: "Pairing code", placeholder: "Paste the code here" },
  },
  not_admin: {
    picture: mdiShieldAccountOutline,
    title: "Codex is for administrators",
    text: html`Your Home Assistant account is not an administrator. Ask one to change that under Settings, People.`,
    field: undefined,
  },
};

/** All that a browser sees until it is paired. */
@customElement("cb-pairing")
export class Pairing extends LitElement {
  @property() obstacle: keyof typeof screens = "needs_link";
  @property() error = "";
  @state() private fingerprint?: string;
  @query("input") private input!: HTMLInputElement;

  override async firstUpdated() {
    if (this.obstacle === "needs_link") this.fingerprint = (await identity().catch(() => undefined))?.fingerprint;
  }

  private submit(event: Event) {
    event.preventDefault();
    emit(this, "cb-pair", pairingCodeIn(this.input.value));
  }

  override render() {
    const { picture, title, text, field } = screens[this.obstacle];
    return html`<main class="hero">
      ${icon(picture)}
      <h1>${title}</h1>
      <p class="muted">${text}</p>
      <form class="row" ?hidden=${!field} @submit=${this.submit}>
        <input class="grow" aria-label=${field?.label} placeholder=${field?.placeholder} required
          autocomplete="off" autocapitalize="off" spellcheck="false" />
        <button class="primary">Pair</button>
      </form>
      ${alertOf(this.error)}
      ${this.fingerprint ? html`<p class="muted small">This computer's fingerprint is <span class="plain">${this.fingerprint}</span></p>` : nothing}
    </main>`;
  }

  static override styles = [
    base,
    hero,
    css`
      :host { display: flex; flex: 1; overflow-y: auto; }
      form, cb-alert { align-self: stretch; }
      code { color: var(--text); font-size: 0.875rem; white-space: nowrap; }
    `,
  ];
}
