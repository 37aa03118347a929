import { css, html, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { titleOf } from "../chat/commands.ts";
import * as api from "../data/api.ts";
import type { Match, Query } from "../data/schema";
import { Lookup } from "../state/lookup.ts";
import { chatHref } from "../state/route.ts";
import type { Store } from "../state/store.ts";
import { moment } from "../text/format.ts";
import { stripBoldMarkers } from "../text/literals.ts";
import { occurrences } from "../text/words.ts";
import "../ui/cb-more.ts";
import { isEnter } from "../ui/keys.ts";
import { Modal } from "../ui/modal.ts";
import { chatList } from "./list.ts";

/** The last search, to come back to after a look at one of its matches. */
let last: Query = { query: "", archived: false };

export function search(store: Store, query: string) {
  last = { ...last, query: query || last.query };
  return Object.assign(new Search(), { store }).show();
}

/** Finds words in titles and messages as they are typed. */
@customElement("cb-search")
class Search extends Modal {
  protected heading = "Search";
  store!: Store;
  private readonly lookup = new Lookup(this, last, async (asked) =>
    asked.query.trim() ? { ...(await api.search(asked)), asked } : undefined,
  );

  override firstUpdated() {
    super.firstUpdated();
    this.renderRoot.querySelector("input")?.select();
    this.change({});
  }

  private change(change: Partial<Query>) {
    last = { ...last, ...change };
    this.lookup.ask(last);
  }

  private readonly findMore = async () => {
    const { found } = this.lookup;
    if (!found) return;
    const { matches, next } = await api.search({ ...found.asked, before: found.next });
    if (found === this.lookup.found) this.lookup.show({ ...found, matches: [...found.matches, ...matches], next });
  };

  /** The arrows move between the field and the matches, and Enter in the field opens the first. */
  private keydown(event: KeyboardEvent) {
    const stops = [...this.renderRoot.querySelectorAll<HTMLElement>("[type=search], li a")];
    const at = stops.indexOf(event.target as HTMLElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[at + step]?.focus();
    else if (event.key === "Escape" && !event.isComposing) this.close();
    else if (at === 0 && isEnter(event) && this.lookup.found?.asked === last) stops[1]?.click();
    else return;
    event.preventDefault();
  }

  protected content() {
    const { query: asked, found, error, alert } = this.lookup;
    const field = (event: Event) => event.target as HTMLInputElement;
    const hint = found ? "Nothing holds all of these words." : "Finds titles and messages that hold every word.";
    return html`<div class="stack small" @keydown=${this.keydown}>
      <input type="search" aria-label="Words to find" placeholder="Search your chats" autofocus .value=${asked.query}
        @input=${(event: Event) => this.change({ query: field(event).value })} />
      <label class="row muted">
        <input type="checkbox" .checked=${asked.archived ?? false} @change=${(event: Event) => this.change({ archived: field(event).checked })} />
        Include archived chats
      </label>
      ${alert}
      <p role="status" class=${found?.matches.length || error ? "unseen" : "empty"}>
        ${found?.matches.length ? `${found.matches.length}${found.next ? " or more" : ""} found` : hint}
      </p>
      ${found?.matches.length ? html`<ul>${found.matches.map((match, i, all) => this.entry(match, found.asked.query, all[i - 1]))}</ul>` : nothing}
      ${found?.next ? html`<cb-more .load=${this.findMore}>More matches</cb-more>` : nothing}
    </div>`;
  }

  /** A chat is named once, above its matches. */
  private entry({ chat, seq, snippet }: Match, query: string, previous?: Match) {
    return html`<li><a href=${chatHref(chat.id)} @click=${() => this.store.pointAt({ chatId: chat.id, seq, query })}>
      <span class=${seq && previous?.chat.id === chat.id ? "unseen" : "row"}>
        <span class="grow clip title">${seq ? titleOf(chat) : marked(titleOf(chat), query)}</span>
        ${chat.archived ? html`<span class="tag">Archived</span>` : nothing}<span class="when">${moment(chat.updatedAt)}</span>
      </span>
      ${seq ? html`<span class="snippet muted">${marked(stripBoldMarkers(snippet), query)}</span>` : nothing}
    </a></li>`;
  }

  static override styles = [
    ...Modal.styles,
    chatList,
    css`
      [type="search"] { min-height: 42px; }
      li a { position: relative; }
      li a:has(> .unseen) { padding-block: 4px; }
      .snippet { display: -webkit-box; padding-left: 10px; border-left: 2px solid var(--line); overflow: hidden; overflow-wrap: anywhere; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
    `,
  ];
}

function marked(text: string, query: string) {
  let from = 0;
  const parts = occurrences(text, query).map(([start, end]) => {
    const before = text.slice(from, start);
    from = end;
    return html`${before}<mark>${text.slice(start, end)}</mark>`;
  });
  return [...parts, text.slice(from)];
}
