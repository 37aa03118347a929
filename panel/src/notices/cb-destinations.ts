import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { destinations } from "../data/notices.ts";
import type { Destinations } from "../data/schema";
import { Live } from "../state/live.ts";
import { controlStyles, switchRow } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { addButtons } from "./channel-form.ts";
import { detail } from "./kinds.ts";

/** Chooses where notices go. Like an input, it sets its value and then sends change. */
@customElement("cb-destinations")
export class DestinationPicker extends LitElement {
  @property({ attribute: false }) value?: Destinations;
  /** Beside the switch that lets text through. */
  @property() textLabel = "Include the answer";
  @property() textNote = "It may show on a lock screen, and passes through the service that delivers it.";
  private readonly known = new Live(this, "destinations", destinations);

  private change(part: Destinations) {
    this.value = { ...this.value, ...part };
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }

  override render() {
    const known = this.known.value;
    if (!known) return this.known.alert;
    const { to = [], text = false } = this.value ?? {};
    const missing = to.filter((id) => !known.some((destination) => destination.id === id));
    if (!known.length && !missing.length) {
      // Not a link to the Notifications page, which would discard the form around this.
      return html`<div class="stack"><p class="muted small">There is nowhere to send notices yet. Add a channel:</p>${addButtons}</div>`;
    }
    const option = (id: string, name: string, note: string) => {
      const chosen = to.includes(id);
      const flip = () => this.change({ to: chosen ? to.filter((other) => other !== id) : [...to, id] });
      return html`<label class="option small">
        <input type="checkbox" .checked=${live(chosen)} @change=${flip} />
        <span class="grow">${name}<span class="note muted">${note}</span></span>
      </label>`;
    };
    return html`<div class="stack">
      <fieldset aria-label="Send to">
        ${known.map((destination) => option(destination.id, destination.name, detail(destination)))}
        ${missing.map((id) => option(id, id, "Not available now"))}
      </fieldset>
      ${to.some((id) => id !== "list") ? switchRow(this.textLabel, this.textNote, text, (text) => this.change({ text })) : nothing}
    </div>`;
  }

  static override styles = [base, controlStyles, css`fieldset { display: grid; gap: 2px; }`];
}
