import { mdiConsoleLine, mdiOpenInNew } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import * as api from "../data/api.ts";
import type { Account, Login } from "../data/schema";
import { Action, alertOf } from "../ui/action.ts";
import "../ui/cb-copy.ts";
import { base, hero, icon, spinner } from "../ui/styles.ts";

/** ChatGPT's device sign-in: a whole screen, or, when compact, a notice under a chat that stays readable. */
@customElement("cb-sign-in")
export class SignIn extends LitElement {
  @property({ attribute: false }) account!: Account;
  @property({ type: Boolean, reflect: true }) compact = false;
  private readonly action = new Action(this);

  override render() {
    const { state, login, problem } = this.account;
    const expired = state === "expired";
    const error = this.action.error || (!login && !this.action.busy && problem?.message);
    return html`<section class=${this.compact ? "card stack" : "hero"} aria-labelledby="title">
      ${this.compact ? nothing : icon(mdiConsoleLine)}
      <h2 id="title" aria-live="polite">${expired ? "Sign in again" : "Sign in to use Codex"}</h2>
      ${login ? this.steps(login) : this.invitation(expired, Boolean(error))}
      ${alertOf(error)}
    </section>`;
  }

  private invitation(expired: boolean, failed: boolean) {
    const waiting = this.action.busy || this.account.state === "signingIn";
    return html`
      <p class="muted">
        ${expired ? "Your ChatGPT sign-in has expired. Your chats and messages are kept." : "Codex works with your ChatGPT plan. No API key is needed."}
      </p>
      <button class="primary" aria-disabled=${waiting} @click=${() => this.action.run(api.login)}>
        ${waiting ? "Getting a code…" : failed && !expired ? "Try again" : "Sign in with ChatGPT"}
      </button>
    `;
  }

  private steps({ url, code }: Login) {
    return html`
      <p class="muted">Open the sign-in page, on any device, and enter this code.</p>
      <div class="row code"><code>${code}</code><cb-copy label="Copy the code" .text=${code}></cb-copy></div>
      <div class="row wrap">
        <a class="button primary" href=${/^https?:\/\//.test(url) ? url : nothing} target="_blank" rel="noopener noreferrer">
          Open the sign-in page${icon(mdiOpenInNew)}
        </a>
        <button @click=${() => this.action.run(api.cancelLogin)}>Cancel</button>
      </div>
      <p class="muted small plain">${url}</p>
      <p class="row muted small" role="status">${spinner}Waiting for you to finish there…</p>
    `;
  }

  static override styles = [
    base,
    hero,
    css`
      :host(:not([compact])) { display: flex; flex: 1; overflow-y: auto; }
      .card { align-items: start; gap: 8px; font-size: 0.875rem; }
      .card h2 { font-size: 0.9375rem; }
      .code { padding: 8px 8px 8px 18px; border: 1px solid var(--line); border-radius: 14px; background: var(--page); }
      .code code { font-size: 1.5rem; letter-spacing: 0.06em; user-select: all; -webkit-user-select: all; }
    `,
  ];
}
