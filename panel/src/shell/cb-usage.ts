import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Usage } from "../data/schema";
import { moment } from "../text/format.ts";
import { base } from "../ui/styles.ts";
import { updateAtTimes } from "../ui/update-timer.ts";

const names = new Map([
  [300, "5-hour limit"],
  [10_080, "Weekly limit"],
]);

/** How much of the account's allowance is used. A window that Codex did not report is unknown, never zero. */
@customElement("cb-usage")
export class UsageView extends LitElement {
  @property({ attribute: false }) usage!: Usage;
  /** Says when each window resets, and not only one that is nearly used. */
  @property({ type: Boolean }) full = false;

  constructor() {
    super();
    updateAtTimes(this, () => this.usage.windows.map(({ resetsAt }) => resetsAt));
  }

  override render() {
    // A reading from before a window's reset says nothing about its use now.
    const windows = this.usage.windows.filter(({ resetsAt }) => !resetsAt || Date.parse(resetsAt) > Date.now());
    return [...new Set([...names.keys(), ...windows.map(({ minutes }) => minutes)])].map((minutes) => {
      const name = names.get(minutes) ?? `${Math.round(minutes / 60)}-hour limit`;
      const known = windows.find((window) => window.minutes === minutes);
      const used = Math.round(known?.usedPercent ?? 0);
      const nearly = used >= 90;
      return html`<span>${name}</span>
        <progress class=${nearly ? "bad" : ""} aria-label=${name} max="100" value=${used} ?hidden=${!known}></progress>
        <span class="used">${known ? `${used}% used` : "Unknown"}</span>
        ${known?.resetsAt && (nearly || this.full) ? html`<span class="resets">Resets ${moment(known.resetsAt)}</span>` : nothing}`;
    });
  }

  static override styles = [
    base,
    css`
      :host { display: grid; grid-template-columns: auto 1fr auto; align-items: center; gap: 2px 10px; color: var(--muted); font-size: 0.75rem; }
      .used { grid-column: 3; text-align: end; }
      .resets { grid-column: 2 / -1; }
    `,
  ];
}
