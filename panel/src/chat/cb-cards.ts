import { mdiArchiveOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { repeat } from "lit/directives/repeat.js";
import { updateChat } from "../data/api.ts";
import type { Account, Chat, Health, Message, Request } from "../data/schema";
import { alertOf } from "../ui/action.ts";
import { attempt } from "../ui/command.ts";
import { lazily } from "../ui/lazily.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-approval.ts";
import "./cb-queue.ts";

const question = lazily(() => import("./cb-question.ts"));
const goalCard = lazily(() => import("./cb-goal.ts"));
const readiness = lazily(() => import("./cb-readiness.ts"));
export const signIn = lazily(() => import("./cb-sign-in.ts"));
const serverForm = lazily(() => import("./cb-server-form.ts"));

function cardOf(request: Request) {
  if (request.kind === "question") return question(html`<cb-question .request=${request}></cb-question>`);
  if (request.kind !== "form" && request.kind !== "link") return html`<cb-approval .request=${request}></cb-approval>`;
  return serverForm(html`<cb-server-form .request=${request}></cb-server-form>`);
}

/** What stands between the conversation and the composer, the most pressing first. */
@customElement("cb-cards")
export class Cards extends LitElement {
  @property({ attribute: false }) chat?: Chat;
  @property({ attribute: false }) queue?: Message[];
  /** The turn that is running, if any. */
  @property() turn = "";
  @property({ attribute: false }) requests: Request[] = [];
  @property({ attribute: false }) account!: Account;
  /** Codex's, if the chat depends on it. */
  @property({ attribute: false }) health?: Health;
  @property({ type: Boolean }) signedOut = false;
  @property() error = "";

  override render() {
    const { chat, health } = this;
    const blocked = health?.ready === false && health.reason !== "starting";
    return html`
      ${blocked ? readiness(html`<cb-readiness .health=${health}></cb-readiness>`) : nothing}
      ${chat ? keyed(chat.id, this.ofChat(chat, blocked || this.signedOut)) : nothing}
      ${alertOf(this.error)}
    `;
  }

  private ofChat({ id, provider, goal, state, paused = "", archived }: Chat, stuck: boolean) {
    const { queue } = this;
    const requests = this.requests
      .filter(({ chatId }) => chatId === id)
      .sort((a, b) => Number(a.optional ?? false) - Number(b.optional ?? false));
    const restore = () => attempt(() => updateChat(id, { archived: false }));
    return html`
      ${this.signedOut ? signIn(html`<cb-sign-in compact .account=${this.account}></cb-sign-in>`) : nothing}
      ${repeat(requests, (request) => request.id, cardOf)}
      ${goal ? goalCard(html`<cb-goal .chatId=${id} .goal=${goal} .idle=${state === "idle" && !stuck}></cb-goal>`) : nothing}
      ${queue?.length ? html`<cb-queue .chatId=${id} .messages=${queue} .turn=${provider ? "" : this.turn} .paused=${stuck ? "" : paused}></cb-queue>` : nothing}
      ${
        archived
          ? html`<div class="archived row small">
              ${icon(mdiArchiveOutline)}<p class="grow">This chat is archived.</p><button class="quiet" @click=${restore}>Restore</button>
            </div>`
          : nothing
      }
    `;
  }

  static override styles = [
    base,
    css`
      :host { overflow-y: auto; }
      :host > * { margin-bottom: 8px; }
      .archived { padding: 4px 6px 4px 14px; border-radius: 16px; background: var(--tint); }
    `,
  ];
}
