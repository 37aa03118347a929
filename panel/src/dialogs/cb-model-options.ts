import { css, html, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import {
  changeOfModel,
  effortChoices,
  findModel,
  type ModelChoice,
  modelChoices,
  tierChoices,
} from "../composer/choices.ts";
import type { Settings } from "../data/api.ts";
import type { Account } from "../data/schema";
import { alertOf } from "../ui/action.ts";
import { switchRow } from "../ui/controls.ts";
import "../ui/cb-alert.ts";
import type { Choice } from "../ui/cb-picker.ts";
import { emit } from "../ui/events.ts";
import { Modal } from "../ui/modal.ts";

/** The model of a chat's next turn, with what that model offers. Each change goes up as cb-settings. */
@customElement("cb-model-options")
export class ModelOptions extends Modal {
  protected heading = "Model";
  @property({ attribute: false }) settings!: Settings;
  @property({ attribute: false }) account!: Account;
  @property() error = "";

  private change(change: Partial<Settings>) {
    emit(this, "cb-settings", change);
  }

  private pick(id: string) {
    this.change(changeOfModel(this.account.models, id, this.settings));
  }

  private pickTyped(event: SubmitEvent) {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    this.pick(String(new FormData(form).get("id")).trim());
  }

  protected content() {
    const { account, settings } = this;
    const daybreak = account.daybreak ? settings.daybreak : "";
    const model = findModel(account.models, settings.model);
    const tiers = tierChoices(model, settings.tier);
    const flip = (on: boolean) => this.change({ daybreak: on ? "on" : "off" });
    return html`
      <div class="small" role="radiogroup" aria-label="Model">
        ${modelChoices(account.models, settings.model, daybreak).map((choice) => this.model(choice))}
        <details>
          <summary class="muted">Another model</summary>
          <form class="row" @submit=${this.pickTyped}>
            <input class="grow" name="id" aria-label="Model id" placeholder="Model id" required autocapitalize="off" spellcheck="false" />
            <button>Use</button>
          </form>
        </details>
      </div>
      ${alertOf(this.error)}
      ${this.segments("Reasoning", "effort", effortChoices(model, settings.effort))}
      ${this.segments("Speed", "tier", tiers, model?.tiers.find(({ id }) => id === settings.tier)?.description)}
      ${account.daybreak ? switchRow("Daybreak", "Asks for your account's cybersecurity access in this chat.", daybreak === "on", flip) : nothing}
    `;
  }

  private model({ value, name, long, note, unavailable }: ModelChoice) {
    const chosen = value === this.settings.model;
    return html`<label class="option">
      <input type="radio" name="model" .checked=${live(chosen)} ?disabled=${unavailable} @change=${() => this.pick(value)} />
      <span class="grow ${unavailable ? "muted" : ""}">${long ?? name}<span class="note ${chosen && unavailable ? "warn" : "muted"}">${note}</span></span>
    </label>`;
  }

  private segments(label: string, setting: "effort" | "tier", choices: Choice[], note = "") {
    if (choices.length < 2) return nothing;
    return html`<fieldset class="small">
      <legend>${label}</legend>
      <div class="row wrap segments">
        ${choices.map(
          ({ value, name, long, unavailable }) => html`<label class="button">
            <input type="radio" name=${setting} .checked=${live(value === this.settings[setting])} ?disabled=${unavailable}
              @change=${() => this.change({ [setting]: value })} />${long ?? name}
          </label>`,
        )}
      </div>
      <span class="note muted">${note}</span>
    </fieldset>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      .body { gap: 14px; }
      [role="radiogroup"] { margin: 0 -8px; }
      summary { padding: 8px 12px; border-radius: 10px; }
      form { padding: 0 8px; }
      .segments { gap: 6px; margin: 6px 0 4px; }
      .segments label { position: relative; min-height: 32px; padding: 0 12px; font-weight: 400; }
      .segments input { position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: pointer; }
      .segments label:has(:checked) { border-color: var(--accent); background: color-mix(in srgb, var(--accent) 14%, transparent); font-weight: 500; }
      .segments label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px; }
    `,
  ];
}
