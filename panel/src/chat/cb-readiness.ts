import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { wake } from "../data/api.ts";
import type { Health } from "../data/schema";
import { Action } from "../ui/action.ts";
import { base } from "../ui/styles.ts";

/** Says why no turn can start, and which checks failed. */
@customElement("cb-readiness")
export class Readiness extends LitElement {
  @property({ attribute: false }) health!: Health;
  private readonly action = new Action(this);

  override render() {
    const { reason, message, checks } = this.health;
    const failed = checks.filter(({ ok, detail }) => !ok && !(detail && message.includes(detail)));
    return html`<cb-alert>
      <div class="stack">
        <strong>${reason === "sandbox_unavailable" ? "The sandbox is unavailable" : "Codex is unavailable"}</strong>
        <p>${message}</p>
        ${failed.map(({ name, detail }) => html`<p><code>${name}</code> ${detail}</p>`)}
        <div class="row wrap">
          <button aria-disabled=${this.action.busy} @click=${() => this.action.run(wake)}>Check again</button>
          <span>${this.action.error}</span>
        </div>
      </div>
    </cb-alert>`;
  }

  static override styles = [
    base,
    css`.stack { gap: 6px; } strong { font-weight: 500; } button { background: var(--card); }`,
  ];
}
