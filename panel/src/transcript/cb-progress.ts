import { mdiHandBackRightOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Snapshot } from "../data/schema";
import { base, icon, spinner } from "../ui/styles.ts";
import "./cb-elapsed.ts";

/** The line below a turn under way: what it is doing, and for how long. It tells a screen reader when that ends. */
@customElement("cb-progress")
export class Progress extends LitElement {
  @property({ attribute: false }) transcript?: Snapshot;
  @property({ type: Boolean }) asking = false;

  override render() {
    const items = this.transcript?.items ?? [];
    const state = this.transcript?.chat.state ?? "idle";
    const last = items.at(-1);
    const turn = state === "running" && last?.kind !== "end" ? items.filter(({ turn }) => turn === last?.turn) : [];
    const steps = turn.findLast(({ kind, agent }) => kind === "checklist" && !agent)?.steps ?? [];
    const step = steps.findIndex(({ status }) => status === "inProgress");

    let doing = last?.kind === "reasoning" && last.status === "running" ? "Thinking" : "Working";
    if (step >= 0) doing = `Step ${step + 1} of ${steps.length}: ${steps[step]?.text}`;
    if (this.asking) doing = "Waiting for you";
    if (state === "waiting") doing = this.transcript?.queue[0]?.held ? "Waiting for your edit" : "Waiting to start";
    const idle = state === "idle";
    return html`<p class=${idle ? "unseen" : "line row muted small"}>
      ${idle ? nothing : this.asking ? icon(mdiHandBackRightOutline) : spinner}
      <span class="clip" role="status">${idle ? last && "The turn has ended" : doing}</span>
      ${turn[0]?.kind === "user" ? html`<cb-elapsed .since=${turn[0].at}></cb-elapsed>` : nothing}
    </p>`;
  }

  static override styles = [base, css`.line { min-height: 32px; white-space: nowrap; }`];
}
