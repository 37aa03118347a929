import { mdiClockOutline, mdiClose, mdiFlagOutline, mdiPencilOutline, mdiSubdirectoryArrowRight } from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property } from "lit/decorators.js";
import { resume, revise, unqueue } from "../data/api.ts";
import type { Message } from "../data/schema";
import { counted } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { base, icon } from "../ui/styles.ts";
import { holdQueuedMessage } from "./queue-hold.ts";

/** The messages that wait their turn. */
@customElement("cb-queue")
export class Queue extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) messages: Message[] = [];
  /** The turn that is running, if any. */
  @property() turn = "";
  /** Why the queue does not move, if resuming would help. */
  @property() paused = "";
  private readonly action = new Action(this);

  private async edit({ id, text }: Message) {
    const { chatId } = this;
    const releaseHold = await holdQueuedMessage(chatId, id);
    ask({
      heading: "Edit queued message",
      body: html`<textarea name="text" aria-label="Queued text" rows="5" autofocus .value=${text}></textarea>
        <p class="muted">The message is not sent while this is open.</p>`,
      verb: "Save",
      submit: (field) => revise(chatId, id, { text: field("text") }),
    }).then(releaseHold);
  }

  override willUpdate(changed: PropertyValues<this>) {
    if (changed.has("paused") || changed.has("turn")) this.action.error = "";
  }

  override render() {
    return html`
      ${
        this.paused
          ? html`<div class="row paused">
              <p class="grow">${this.paused}</p>
              <button @click=${() => this.action.run(() => resume(this.chatId))}>Resume</button>
            </div>`
          : nothing
      }
      <ul aria-label="Queued messages">${this.messages.map((message) => this.entry(message))}</ul>
      ${this.action.alert}
    `;
  }

  private entry(message: Message) {
    const { id, text, images = [], intent, steers, replaces, held } = message;
    const count = images.length && counted(images.length, "image");
    const start = [replaces && "Rerun", count, text.slice(0, 200)].filter(Boolean).join(" · ");
    const steering = steers === this.turn;
    const path = steering ? mdiSubdirectoryArrowRight : intent === "goal" ? mdiFlagOutline : mdiClockOutline;
    return html`<li class="row">
      <span class="row muted">${icon(path)}</span><span class="grow clip text" title=${start}>${start}</span>
      ${held || steering ? html`<span class="muted steer">${held ? "Being edited" : "Steering…"}</span>` : nothing}
      <button class="quiet steer" aria-label="Steer with: ${start}" title="Tell Codex now, in this turn" ?hidden=${!this.turn || steering || Boolean(intent || replaces || held)}
        @click=${() => this.action.run(() => revise(this.chatId, id, { steer: true }))}>Steer</button>
      <button class="quiet round" aria-label="Edit: ${start}" title="Edit" ?hidden=${Boolean(intent) && intent !== "goal"}
        @click=${() => this.action.run(() => this.edit(message))}>${icon(mdiPencilOutline)}</button>
      <button class="quiet round" aria-label="Remove from the queue: ${start}" title="Remove"
        @click=${() => this.action.run(() => unqueue(this.chatId, id))}>${icon(mdiClose)}</button>
    </li>`;
  }

  static override styles = [
    base,
    css`
      :host { padding: 4px 6px 4px 14px; border-radius: 16px; background: var(--tint); font-size: 0.875rem; }
      ul { padding: 0; }
      li.row { gap: 0; min-height: 36px; }
      .text { margin-left: 8px; }
      .steer { padding: 0 8px; }
      .round .icon { width: 18px; height: 18px; }
      .paused { padding: 6px 2px 6px 0; }
    `,
  ];
}
