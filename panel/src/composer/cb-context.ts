import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { compact } from "../chat/commands.ts";
import type { Chat } from "../data/schema";
import { tokens } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";
import { base } from "../ui/styles.ts";

/** How full the model's context is, as a pie. It opens the figures and the way to make room. */
@customElement("cb-context")
export class Context extends LitElement {
  @property({ attribute: false }) chat!: Chat;

  override render() {
    const { id, contextUsed = 0, contextSize } = this.chat;
    if (!contextSize) return nothing;
    const percent = Math.min(100, Math.round((100 * contextUsed) / contextSize));
    const label = `Context: ${percent}% used`;
    const explain = () =>
      ask({
        heading: label,
        body: html`<progress aria-label="Context used" max="100" value=${percent}></progress>
          <p>This chat fills ${tokens(contextUsed)} of the ${tokens(contextSize)} tokens that the model can keep in mind.</p>
          <p class="muted">Compacting gives the model a summary in place of the earlier turns. You can still read them all here.</p>`,
        verb: "Compact",
        submit: (_, requestId) => compact(id, requestId),
      });
    return html`<button class="quiet" aria-label=${label} title=${label} aria-haspopup="dialog" @click=${explain}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="8.5" />
        <circle class="used ${percent >= 80 ? "warn" : ""}" cx="10" cy="10" r="3.25" pathLength="100" stroke-dasharray="${Math.max(5, percent)} 100" />
      </svg><span>${percent}%</span>
    </button>`;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: none; }
      button { gap: 5px; padding: 0 6px; border-radius: 10px; font-size: 0.8125rem; font-weight: 400; }
      @media (max-width: 480px) { span { display: none; } }
      svg { width: 18px; height: 18px; transform: rotate(-90deg); }
      circle { fill: none; stroke: currentColor; stroke-width: 1.5; }
      .used { stroke-width: 6.5; }
    `,
  ];
}
