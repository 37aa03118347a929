import { mdiFlagOutline } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { clearGoal } from "../data/api.ts";
import type { Goal } from "../data/schema";
import { tokens } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { base, icon } from "../ui/styles.ts";
import { resumeGoal } from "./goals.ts";

const statuses: Record<string, string> = {
  active: "Working on it",
  paused: "Paused",
  blocked: "Needs your help",
  usageLimited: "Usage limit reached",
  budgetLimited: "Budget used",
};

/** A chat's goal. It goes only when the server says that the goal has. */
@customElement("cb-goal")
export class GoalView extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) goal!: Goal;
  @property({ type: Boolean }) idle = false;
  private readonly resuming = new Action(this);
  private readonly clearing = new Action(this);

  override render() {
    const { chatId, goal } = this;
    const { objective, status, tokensUsed, tokenBudget } = goal;
    return html`<div role="group" aria-label="Goal">
      <div class="row">
        <span class="row muted">${icon(mdiFlagOutline)}</span>
        <p class="grow clip" title=${objective}>${objective}</p>
        <button class="quiet" aria-label="Resume the goal" ?hidden=${!this.idle} aria-disabled=${this.resuming.busy}
          @click=${() => this.resuming.run(() => resumeGoal(chatId, goal))}>Resume</button>
        <button class="quiet" aria-label="Clear the goal" aria-disabled=${this.clearing.busy}
          @click=${() => this.clearing.run(() => clearGoal(chatId))}>${this.clearing.busy ? "Clearing…" : "Clear"}</button>
      </div>
      <div class="row muted progress">
        <span role="status" class=${status === "active" || status === "paused" ? "" : "warn"}>${statuses[status] ?? status}</span>
        <progress class="grow" aria-label="Budget used" max=${tokenBudget || 1} value=${tokensUsed}></progress>
        <span>${tokens(tokensUsed)} of ${tokens(tokenBudget)} tokens</span>
      </div>
      ${this.resuming.alert}${this.clearing.alert}
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { padding: 4px 6px 8px 14px; border-radius: 16px; background: var(--tint); font-size: 0.875rem; }
      button { min-height: 32px; padding: 0 8px; }
      button + button { margin-left: -6px; }
      .progress { gap: 10px; padding-right: 8px; font-size: 0.75rem; white-space: nowrap; }
      cb-alert { margin: 6px 8px 0 0; }
    `,
  ];
}
