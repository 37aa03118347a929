import { mdiCalendarClockOutline, mdiRefresh, mdiSourceFork } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { fork } from "../chat/commands.ts";
import { newRequestId } from "../data/api.ts";
import type { Item } from "../data/schema";
import { site } from "../state/site.ts";
import { capitalised, duration } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { updateAtTimes } from "../ui/update-timer.ts";
import { describeFailure } from "./failure-text.ts";
import { schedule } from "./schedule.ts";
import "../ui/cb-copy.ts";
import { base, icon } from "../ui/styles.ts";

/** Closes a turn: how it ended, how long it took, and what can be done next. */
@customElement("cb-turn-end")
export class TurnEnd extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) item!: Item;
  /** The turn's last answer, to copy. */
  @property({ attribute: false }) answer = "";
  /** Set while the turn may be tried again. */
  @property({ attribute: false }) retry?: (requestId: string) => Promise<unknown>;
  @property({ type: Boolean }) canFork = false;
  private readonly action = new Action(this);
  private readonly requestId = newRequestId();

  constructor() {
    super();
    updateAtTimes(this, () => [this.item.resetsAt]);
  }

  override render() {
    const { chatId, answer, retry } = this;
    const { status, durationMs = 0 } = this.item;
    const broken = status === "failed" || status === "interrupted";
    const took = durationMs >= 1000 ? duration(durationMs) : "";
    const outcome =
      status === "completed" ? `Done${took && ` in ${took}`}` : `${capitalised(status)}${took && ` after ${took}`}`;
    const forkHere = () => this.action.run(() => fork(chatId, this.requestId, this.item.seq));
    return html`
      ${broken ? this.failure(outcome, describeFailure(this.item, Boolean(retry)), retry) : nothing}
      <div class="row muted tools">
        ${answer ? html`<cb-copy label="Copy answer" .text=${answer}></cb-copy>` : nothing}
        ${answer && !site.attached ? this.tool("Turn the answer into a task", mdiCalendarClockOutline, () => schedule(chatId, answer)) : nothing}
        ${this.canFork ? this.tool("Fork from here", mdiSourceFork, forkHere) : nothing}
        ${broken ? nothing : html`<span>${outcome}</span>`}
      </div>
      ${this.action.alert}
    `;
  }

  private failure(outcome: string, why: string, retry: TurnEnd["retry"]) {
    const again = retry && (() => this.action.run(() => retry(this.requestId)));
    return html`<div class="row wrap failure small">
      <div class="grow"><p class="bad">${outcome}</p><p class="plain">${why}</p></div>
      ${again ? html`<button aria-disabled=${this.action.busy} @click=${again}>${icon(mdiRefresh)}Retry</button>` : nothing}
    </div>`;
  }

  private tool(label: string, path: string, press: () => unknown) {
    return html`<button class="quiet" aria-label=${label} title=${label} aria-disabled=${this.action.busy} @click=${press}>${icon(path)}</button>`;
  }

  static override styles = [
    base,
    css`
      .tools { gap: 2px; min-height: 32px; font-size: 0.8125rem; }
      .tools > :first-child:not(span) { margin-left: -8px; }
      .tools button { min-height: 32px; padding: 0 8px; border: 0; border-radius: 8px; }
      .tools .icon { width: 16px; height: 16px; }
      .failure { margin: 6px 0 2px; padding: 10px 14px; border-radius: 12px; background: color-mix(in srgb, var(--bad) 7%, var(--card)); }
      .failure .grow { flex-basis: 14rem; }
      .failure button { background: var(--card); }
      .bad { font-weight: 500; }
    `,
  ];
}
