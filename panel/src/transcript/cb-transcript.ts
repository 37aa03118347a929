import { mdiArrowDown } from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import * as api from "../data/api.ts";
import type { Item } from "../data/schema";
import type { Reader } from "../state/reader.ts";
import type { Found } from "../state/store.ts";
import { shown, type Transcript } from "../state/transcript.ts";
import "../ui/cb-more.ts";
import { attempt } from "../ui/command.ts";
import { listen } from "../ui/listen.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-progress.ts";
import { Follower } from "./follow.ts";
import { itemStyles, itemView } from "./items.ts";
import { markWords } from "./mark.ts";
import { retryTurn } from "./retry.ts";

/** What an item's look depends on, besides the item. */
interface Place {
  /** It is the idle chat's last item, or its plan that has yet to be implemented. */
  latest: boolean;
  found: boolean;
  /** The chat may be rerun or forked from it. */
  acts: boolean;
  /** It is the first of a sub-agent's run of items. */
  named: boolean;
  answer: string;
}

/** One chat's items, in a reading column. Make a new one for each reader. */
@customElement("cb-transcript")
export class TranscriptView extends LitElement {
  @property({ attribute: false }) reader!: Reader;
  @property({ attribute: false }) transcript?: Transcript;
  @property({ attribute: false }) found?: Found;
  /** The turn waits for the user. */
  @property({ type: Boolean }) asking = false;
  @property({ type: Boolean }) signedIn = false;
  /** Resolves to the chat's id once its settings are saved. */
  @property({ attribute: false }) prepare!: () => Promise<string>;
  @state() private away = false;
  @query(".scroller") private scroller!: HTMLElement;
  @query(".column") private column!: HTMLElement;
  private follower?: Follower;
  private revealed?: Found;
  private revealing = false;
  private markingRead = false;

  constructor() {
    super();
    listen(this, document, "visibilitychange", () => this.markRead());
  }

  async showLatest() {
    this.reader.returnToEnd();
    this.transcript = this.reader.transcript;
    await this.drawn();
    this.follower?.toEnd();
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.follower?.stop();
  }

  override willUpdate(changed: PropertyValues<this>) {
    const { follower, transcript } = this;
    const old = changed.get("transcript");
    if (follower) follower.detached = Boolean(transcript?.past);
    if (follower && old && transcript && shown(old).items[0]?.seq !== shown(transcript).items[0]?.seq) {
      const restore = follower.holdPlace();
      this.drawn().then(restore);
    }
  }

  override firstUpdated() {
    this.follower = new Follower(this.scroller, this.column, (away) => {
      this.away = away;
      this.reader.following = this.follower?.following ?? true;
    });
  }

  override updated() {
    const { found } = this;
    if (found !== this.revealed && found && found.chatId === this.transcript?.chat.id) {
      this.revealed = found;
      if (found.seq) this.reveal(found);
    }
    this.markRead();
  }

  /** Resolves when new items, too, have drawn themselves. */
  private async drawn() {
    await this.updateComplete;
    const added = [...this.column.querySelectorAll<LitElement>(".item > *")].filter((view) => !view.hasUpdated);
    await Promise.all(added.map((view) => view.updateComplete));
  }

  private async reveal({ seq, query }: Found) {
    this.revealing = true;
    await attempt(() => this.reader.reach(seq));
    this.transcript = this.reader.transcript;
    await this.drawn();
    await new Promise(requestAnimationFrame);
    const item = this.column.querySelector(".found");
    if (item) this.follower?.moveTo(markWords(item, query) ?? item);
    this.revealing = false;
    this.markRead();
  }

  /** Takes the chat out of the inbox once its end is in view. After a failure, the next change tries again. */
  private async markRead() {
    if (!this.transcript?.chat.unread || this.away || document.hidden || this.revealing || this.markingRead) return;
    this.markingRead = true;
    await api.updateChat(this.reader.chatId, { unread: false }).catch(() => undefined);
    this.markingRead = false;
  }

  override render() {
    const { transcript, reader } = this;
    const page = transcript && shown(transcript);
    const items = page?.items.filter(hasSomethingToShow) ?? [];
    const idle = this.signedIn && transcript?.chat.state === "idle";
    const live = idle ? transcript.items : [];
    const last = live.at(-1);
    const plan = live.findLast(({ kind, agent, code }) => (kind === "plan" && !agent) || code === "implement");
    return html`
      <div class="scroller" role="region" aria-label="Conversation" tabindex="0">
        <div class="column">
          ${page?.more ? html`<cb-more early="below" .load=${reader.loadOlder}>Earlier messages</cb-more>` : nothing}
          ${repeat(
            items,
            ({ seq }) => seq,
            (item, index) => {
              const latest = item === last || item === plan;
              const found = item.seq === this.found?.seq && this.found.chatId === reader.chatId;
              const acts = idle && (item.kind === "user" || item.kind === "end");
              const answer = item.kind === "end" ? lastAnswer(items, item) : "";
              const named = Boolean(item.agent) && item.agent !== items[index - 1]?.agent;
              const place = { latest, found, acts, named, answer };
              return guard([item, ...Object.values(place)], () => this.item(item, place));
            },
          )}
          ${
            transcript?.past
              ? html`<cb-more early="above" .load=${reader.loadNewer}>Later messages</cb-more>`
              : html`<cb-progress .transcript=${transcript} .asking=${this.asking}></cb-progress>`
          }
        </div>
      </div>
      <button class="round latest" aria-label="Go to the latest" title="Go to the latest" ?hidden=${!this.away} @click=${this.showLatest}>
        ${icon(mdiArrowDown)}
      </button>
    `;
  }

  private item(item: Item, place: Place) {
    const view = itemView(item, {
      chatId: this.reader.chatId,
      answer: place.answer,
      prepare: (place.acts || place.latest) && !this.transcript?.chat.provider ? this.prepare : undefined,
      retry: place.latest ? (requestId) => retryTurn(this.reader, item.turn, requestId, this.prepare) : undefined,
    });
    return html`<div class="item ${item.agent ? "delegated" : ""} ${place.found ? "found" : ""}">
      ${place.named ? html`<p class="agent muted clip">Sub-agent ${item.agent}</p>` : nothing}${view}
    </div>`;
  }

  static override styles = [
    base,
    itemStyles,
    css`
      :host { position: relative; flex: 1; min-height: 0; }
      .scroller { height: 100%; overflow-y: auto; outline-offset: -2px; scrollbar-width: thin; contain: strict; }
      .column { position: relative; max-width: calc(var(--column) + 32px); margin: 0 auto; padding: 0 16px 16px; overflow-y: clip; }
      /* Moving a contained item costs the browser less. */
      .item { contain: layout style; }
      .delegated { margin-left: 8px; padding-left: 17px; border-left: 2px solid var(--line); }
      .agent { padding-top: 4px; font-size: 0.75rem; }
      .delegated .answer { margin: 2px 0 6px; font-size: 0.875rem; }
      .found { margin: 0 -8px; padding-inline: 8px; border-radius: 10px; background: color-mix(in srgb, var(--accent) 7%, var(--card)); }
      .latest, .latest:hover { position: absolute; bottom: 12px; left: calc(50% - 18px); background: var(--card); box-shadow: var(--shadow); }
    `,
  ];
}

/** A question that holds up the turn is on its card until it has been answered. */
const hasSomethingToShow = ({ kind, text, status }: Item) =>
  kind === "reasoning" ? text.trim() !== "" : kind !== "question" || status !== "running";

const lastAnswer = (items: Item[], end: Item) =>
  items.findLast(({ turn, kind, agent }) => turn === end.turn && kind === "answer" && !agent)?.text ?? "";
