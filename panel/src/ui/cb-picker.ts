import { mdiChevronDown } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { emit } from "./events.ts";
import { base, icon } from "./styles.ts";

export interface Choice {
  value: string;
  /** Shown on the chip. */
  name: string;
  /** Shown in the list, where there is room to explain. */
  long?: string;
  unavailable?: boolean;
}

/** A native select dressed as a chip. It shows only `value`: a pick is a request to the owner. */
@customElement("cb-picker")
export class Picker extends LitElement {
  @property() label = "";
  @property() value = "";
  @property() icon = "";
  @property({ attribute: false }) choices: Choice[] = [];

  private pick(event: Event) {
    emit(this, "cb-pick", (event.target as HTMLSelectElement).value);
    this.requestUpdate();
  }

  override render() {
    const chosen = this.choices.find(({ value }) => value === this.value);
    return html`
      <select aria-label=${this.label} title=${this.label} @change=${this.pick}>
        ${this.choices.map(
          ({ value, name, long, unavailable }) =>
            html`<option value=${value} .selected=${live(value === this.value)} ?disabled=${unavailable}>${long ?? name}</option>`,
        )}
      </select>
      <span class="chip row ${chosen?.unavailable ? "warn" : "muted"}" aria-hidden="true">
        ${this.icon ? icon(this.icon) : nothing}<span class="clip">${chosen?.name}</span>${icon(mdiChevronDown)}
      </span>
    `;
  }

  static override styles = [
    base,
    css`
      :host { position: relative; }
      select {
        position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: pointer;
        background: var(--card); color: var(--text); font: inherit;
      }
      .chip { height: 36px; gap: 4px; padding: 0 4px 0 8px; border-radius: 10px; font-size: 0.875rem; }
      .icon { width: 16px; height: 16px; }
      select:hover + .chip { background: var(--tint); }
      select:focus-visible + .chip { outline: 2px solid var(--accent); }
      @media (max-width: 480px) { .chip { gap: 2px; padding: 0 0 0 6px; font-size: 0.8125rem; } }
    `,
  ];
}
