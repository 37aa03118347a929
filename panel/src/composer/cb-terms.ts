import { mdiChevronDown, mdiEyeOutline, mdiLightningBoltOutline, mdiPencilOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Settings } from "../data/api.ts";
import type { Account } from "../data/schema";
import "../ui/cb-picker.ts";
import { pageHref } from "../state/route.ts";
import { site } from "../state/site.ts";
import { attempt } from "../ui/command.ts";
import { emit } from "../ui/events.ts";
import { base, icon } from "../ui/styles.ts";
import { effortChoices, findModel, modeChoices, modelChoices, tierChoices } from "./choices.ts";

const modeIcons: Record<string, string> = {
  observe: mdiEyeOutline,
  edit: mdiPencilOutline,
  auto: mdiLightningBoltOutline,
};

/** The terms of the next turn: its mode, and one chip that sums up the model and opens its options. */
@customElement("cb-terms")
export class Terms extends LitElement {
  @property({ attribute: false }) settings!: Settings;
  @property({ attribute: false }) account!: Account;
  /** Why the last change was refused. */
  @property() error = "";
  @state() private open = false;

  async showOptions() {
    await import("../dialogs/cb-model-options.ts");
    this.open = true;
  }

  private closed() {
    this.open = false;
  }

  override render() {
    const { account, settings } = this;
    const { mode, model, effort, tier } = settings;
    const daybreak = account.daybreak ? settings.daybreak : "";
    const listed = findModel(account.models, model);
    const parts = Object.entries({
      model: modelChoices(account.models, model, daybreak).find(({ value }) => value === model),
      effort: (effort || listed?.defaultEffort) && effortChoices(listed, effort).find(({ value }) => value === effort),
      tier: tier && tierChoices(listed, tier).find(({ value }) => value === tier),
      daybreak: daybreak === "on" && { name: "Daybreak", unavailable: false },
    }).map(([kind, part]) =>
      part ? html`<span class="${kind} ${part.unavailable ? "warn" : ""}">${part.name}</span>` : nothing,
    );
    return html`
      ${
        site.attached
          ? html`<a class="button quiet" href=${pageHref("server")} title="The attached server's own sandbox and approvals apply">Server's rules</a>`
          : html`<cb-picker label="Mode" .icon=${modeIcons[mode] ?? ""} .value=${mode} .choices=${modeChoices}
        @cb-pick=${(event: CustomEvent<Settings["mode"]>) => emit(this, "cb-settings", { mode: event.detail })}></cb-picker>`
      }
      <button class="quiet" aria-haspopup="dialog" title="Model, reasoning and speed" @click=${() => attempt(() => this.showOptions())}>
        <span class="clip">${parts}</span>
        ${icon(mdiChevronDown)}
      </button>
      ${
        this.open
          ? html`<cb-model-options .settings=${settings} .account=${account} .error=${this.error} @cb-close=${this.closed}></cb-model-options>`
          : nothing
      }
    `;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; }
      cb-picker { flex: none; }
      a.button { padding: 0 8px; border-radius: 10px; font-weight: 400; }
      button { flex: 0 1 auto; gap: 4px; min-width: 0; padding: 0 4px 0 8px; border-radius: 10px; font-weight: 400; }
      .clip span + span::before { content: " · "; }
      .icon { width: 16px; height: 16px; }
      @media (max-width: 480px) {
        button { gap: 2px; padding: 0 0 0 6px; font-size: 0.8125rem; }
        a.button { font-size: 0.8125rem; }
        .effort:not(.warn) { display: none; }
      }
    `,
  ];
}
