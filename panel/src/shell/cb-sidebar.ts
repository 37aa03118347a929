import { mdiAccountCircleOutline, mdiSquareEditOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { chatCommands, titleOf } from "../chat/commands.ts";
import type { About, Account, Chat, ChatPage, Health, Request } from "../data/schema";
import { chatHref, pageHref } from "../state/route.ts";
import type { Store } from "../state/store.ts";
import { daysAgo } from "../text/format.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import "../ui/cb-more.ts";
import { attempt, perform } from "../ui/command.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-usage.ts";
import { pageCommands } from "./commands.ts";
import { type PageName, pages } from "./pages.ts";
import { readiness, standing, who } from "./standing.ts";

/** The ways to find a chat, then the chats, pinned and newest first, above the account. */
@customElement("cb-sidebar")
export class Sidebar extends LitElement {
  @property({ attribute: false }) store!: Store;
  @property({ attribute: false }) about!: About;
  @property({ attribute: false }) account!: Account;
  @property({ attribute: false }) health!: Health;
  @property({ attribute: false }) list?: ChatPage;
  @property({ attribute: false }) requests: Request[] = [];
  @property({ type: Number }) inboxSize = 0;
  @property() chatId = "";
  @property() page?: PageName;
  @query(".account") private accountButton!: HTMLElement;

  override render() {
    const chats = this.list?.chats.filter(({ archived }) => !archived) ?? [];
    return html`<nav aria-label="Chats">
      <div class="top">
        <div class="row first">
          <a class="button new" href=${chatHref("")}>${icon(mdiSquareEditOutline)}New chat</a>
          ${this.button("search")}${this.button("archived")}
        </div>
        ${this.button("inbox", this.inboxSize)}
        ${this.about.attached ? nothing : this.link("scheduled")}${this.link("workspaces")}
        ${this.about.addon ? nothing : this.link("history")}${this.about.homeTools ? this.link("home") : nothing}
      </div>
      <div class="chats">
        <button class="way skip" ?hidden=${chats.length < 5} @click=${() => this.accountButton.focus()}>Skip this list</button>
        ${repeat(
          chats,
          ({ id }) => id,
          (chat, index) => this.entry(chat, chats[index - 1]),
        )}
        ${this.list && !chats.length ? html`<p class="empty muted small">Your chats will appear here.</p>` : nothing}
        ${this.list?.next ? html`<cb-more .load=${this.store.loadOlderChats}>Older chats</cb-more>` : nothing}
      </div>
      <div class="foot">
        ${this.account.state === "signedIn" && !this.store.chat?.provider ? html`<cb-usage .usage=${this.account.usage}></cb-usage>` : nothing}
        <div class="row">
          <button class="quiet account" aria-haspopup="dialog" title="Account and status" data-closes-drawer @click=${this.showAccount}>
            ${icon(mdiAccountCircleOutline)}
            <span class="grow"><span class="who clip">${who(this.account)}</span>${readiness(this.health)}</span>
          </button>
          ${this.button("settings")}
        </div>
      </div>
    </nav>`;
  }

  private showAccount() {
    attempt(async () => (await import("../dialogs/cb-account.ts")).showAccount(this.store));
  }

  /** One with a count takes a row, and the others show only their icon. */
  private button(name: string, count?: number) {
    const command = pageCommands(this.store).find((command) => command.name === name);
    if (!command) return nothing;
    const bare = count === undefined;
    return html`<button class=${bare ? "quiet round" : "way"} title=${bare ? command.label : nothing} aria-haspopup="dialog"
      data-closes-drawer @click=${() => perform(command)}>
      ${icon(command.icon)}<span class=${bare ? "unseen" : "grow"}>${command.label}</span>
      ${count ? html`<span class="count">${count}</span>` : nothing}
    </button>`;
  }

  private link(name: PageName) {
    const { title, icon: path } = pages[name];
    return html`<a class="button way" href=${pageHref(name)} aria-current=${name === this.page ? "page" : "false"}>${icon(path)}${title}</a>`;
  }

  private entry(chat: Chat, previous?: Chat) {
    const title = titleOf(chat);
    const open = chat.id === this.chatId;
    const mark = standing({ ...chat, unread: chat.unread && !open }, this.requests);
    return html`
      ${previous && period(previous) === period(chat) ? nothing : html`<p class="period muted">${period(chat)}</p>`}
      <div class="entry row ${open ? "open" : ""}">
        <a class="chat row grow small" href=${chatHref(chat.id)} title=${title} aria-current=${open ? "page" : "false"}>
          <span class="grow clip">${title}</span>
          ${mark ? html`<span class="row ${mark.tone}" role="img" aria-label=${mark.label} title=${mark.label}>${mark.shape}</span>` : nothing}
        </a>
        ${actionsButton(title, () => chatCommands(chat))}
      </div>
    `;
  }

  static override styles = [
    base,
    css`
      nav { display: flex; flex-direction: column; height: 100%; background: var(--page); }
      .top { display: grid; padding: 10px 10px 0; }
      .new, .way { justify-content: start; gap: 10px; padding: 0 10px; }
      .new { flex: 1; margin-right: 4px; border-radius: 12px; background: var(--card); }
      .first { gap: 0; margin-bottom: 10px; }
      .way { border-color: transparent; border-radius: 10px; font-weight: 400; text-align: start; }
      .way[aria-current="page"] { background: var(--tint-strong); font-weight: 500; }
      .way .icon { color: var(--muted); }
      .count { min-width: 20px; padding: 0 6px; border-radius: 10px; background: var(--accent); color: var(--on-accent); font-size: 0.75rem; line-height: 20px; text-align: center; }
      .chats { flex: 1; min-height: 5rem; padding: 0 10px 10px; overflow-y: auto; scrollbar-width: thin; }
      .skip:not(:focus) { position: absolute; clip-path: inset(50%); }
      .skip { outline-offset: -2px; }
      .period { padding: 16px 10px 4px; font-size: 0.75rem; font-weight: 500; }
      .empty { padding: 16px 10px; }
      .entry { gap: 0; border-radius: 10px; }
      .entry:hover { background: var(--tint); }
      .entry.open { background: var(--tint-strong); font-weight: 500; }
      .chat { height: 38px; padding: 0 10px; border-radius: 10px; color: inherit; text-decoration: none; outline-offset: -2px; }
      .entry .menu { margin-left: -8px; border-radius: 10px; outline-offset: -2px; }
      @media (hover: hover) { .entry:not(:hover, :focus-within, .open) .menu { width: 0; margin: 0; border: 0; opacity: 0; } }
      .foot { padding: 6px 10px; border-top: 1px solid var(--line); }
      .foot .row { gap: 0; }
      cb-usage { padding: 6px 8px 4px; }
      .account { flex: 1; gap: 10px; min-width: 0; padding: 6px 8px; border-radius: 10px; font-size: 0.75rem; font-weight: 400; text-align: start; }
      .account .icon { width: 26px; height: 26px; }
      .who { display: block; color: var(--text); font-size: 0.875rem; line-height: 1.3; }
      @media (max-height: 520px) { nav { overflow-y: auto; } }
    `,
  ];
}

function period({ pinned, updatedAt }: Chat): string {
  if (pinned) return "Pinned";
  const days = daysAgo(updatedAt);
  if (days <= 0) return "Today";
  if (days === 1) return "Yesterday";
  return days <= 7 ? "Previous 7 days" : "Older";
}
