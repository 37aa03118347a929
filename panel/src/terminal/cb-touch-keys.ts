import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { base } from "../ui/styles.ts";

const keys = { Esc: "Esc", Tab: "Tab", Ctrl: "Ctrl", Left: "←", Down: "↓", Up: "↑", Right: "→" };
export type TouchKey = keyof typeof keys;

/** What a key other than Ctrl sends. Full-screen programs ask for other codes for the arrows. */
export function codeOf(key: TouchKey, ctrl: boolean, application: boolean): string {
  const arrow = ({ Up: "A", Down: "B", Right: "C", Left: "D" } as Partial<typeof keys>)[key];
  if (!arrow) return key === "Tab" ? "\t" : "\x1b";
  return ctrl ? `\x1b[1;5${arrow}` : `\x1b${application ? "O" : "["}${arrow}`;
}

/** What typing sends while Ctrl is held. */
export const withCtrl = (typed: string) =>
  /^[ @-_a-z]$/.test(typed) ? String.fromCharCode(typed.charCodeAt(0) & 0x1f) : typed;

/** The keys that a touch keyboard lacks. It sends cb-key. */
@customElement("cb-touch-keys")
export class TouchKeys extends LitElement {
  @property({ type: Boolean }) ctrl = false;

  override render() {
    // Taking the focus would put the keyboard away.
    return html`<div class="row" role="group" aria-label="Keys" @mousedown=${(event: Event) => event.preventDefault()}>
      ${Object.entries(keys).map(
        ([key, label]) =>
          html`<button aria-label=${key} .ariaPressed=${key === "Ctrl" ? String(this.ctrl) : null} @click=${() => this.dispatchEvent(new CustomEvent("cb-key", { detail: key }))}>${label}</button>`,
      )}
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { display: none; }
      @media (any-pointer: coarse) { :host { display: block; } }
      .row { gap: 4px; padding: 6px; }
      button { flex: 1; min-height: 40px; padding: 0; border-radius: 8px; touch-action: manipulation; }
      .row button[aria-pressed="true"] { background: var(--accent); color: var(--on-accent); }
    `,
  ];
}
