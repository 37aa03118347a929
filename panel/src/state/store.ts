import type { ReactiveControllerHost } from "lit";
import * as api from "../data/api.ts";
import type { About, Account, Chat, ChatPage, Event, Health, Problem, Request } from "../data/schema";
import { Stream } from "../data/stream.ts";
import { Pacer } from "./pacer.ts";
import { Reader } from "./reader.ts";
import { site } from "./site.ts";

/** Fires an event named for each subject that the server says has changed. */
export const changes = new EventTarget();

/** A place that a search found. */
export interface Found {
  chatId: string;
  seq: number;
  query: string;
}

/** What the server has said, with each event folded in once. Fields are replaced, never changed in place. */
export class Store {
  about?: About;
  health?: Health;
  account?: Account;
  requests: Request[] = [];
  /** Pinned chats first, then the newest. It also holds the archived chats that have changed since connecting. */
  list?: ChatPage;
  /** Why the open chat cannot be shown. */
  problem?: Problem;
  found?: Found;
  reader = new Reader("", () => this.changed());

  readonly stream = new Stream((events) => this.receive(events));
  private readonly hosts = new Set<ReactiveControllerHost>();
  /** The inbox as it was on connecting, which may reach beyond the list. */
  private firstInbox: Chat[] = [];
  private readonly pacer = new Pacer(() => this.changed());

  /** Redraws an element after each change, for as long as it is on the page. */
  subscribe(host: ReactiveControllerHost) {
    host.addController({ hostConnected: () => this.hosts.add(host), hostDisconnected: () => this.hosts.delete(host) });
  }

  /** The open chat, or "" on the new-chat screen. */
  get chatId(): string {
    return this.reader.chatId;
  }

  /** The open chat's header, which the list often knows before the transcript arrives. */
  get chat(): Chat | undefined {
    return this.reader.transcript?.chat ?? this.list?.chats.find(({ id }) => id === this.chatId);
  }

  /** The chats that wait for an answer, then those whose last turn nobody has seen. */
  get inbox(): Chat[] {
    const asks = (chat: Chat) => this.requests.some(({ chatId }) => chatId === chat.id);
    const inView = (chat: Chat) => chat.id === this.chatId && this.reader.following;
    const chats = merged(
      this.list?.chats ?? [],
      this.firstInbox,
      (chat) => asks(chat) || (chat.unread && !inView(chat)),
    );
    return chats.sort((a, b) => Number(asks(b)) - Number(asks(a)));
  }

  open(chatId: string) {
    if (chatId === this.chatId) return;
    this.reader = new Reader(chatId, () => this.changed());
    this.problem = undefined;
    if (this.found?.chatId !== chatId) this.found = undefined;
    this.stream.watch(chatId);
    this.changed();
  }

  /** Names a place to go to as soon as its chat is open. */
  pointAt(found: Found) {
    this.found = found;
    this.changed();
  }

  readonly loadOlderChats = async () => {
    const cursor = this.list?.next;
    if (!cursor) return;
    const page = await api.listChats(cursor);
    if (this.list?.next !== cursor) return;
    this.list = { ...page, chats: merged(this.list.chats, page.chats) };
    this.changed();
  };

  private changed() {
    for (const host of this.hosts) host.requestUpdate();
  }

  private receive(events: Event[]) {
    for (const event of events) this.fold(event);
    const news = events.filter(({ delta, heartbeat }) => !delta && !heartbeat);
    if (events.length === 0 || news.some(({ item }) => !item)) this.changed();
    else if (news.length) this.pacer.item();
    else this.pacer.text();
  }

  private fold(event: Event) {
    const { about, health, account, requests, chats, chat, removed, transcript, problem } = event;
    if (about) [this.about, site.attached] = [about, about.attached ?? ""];
    if (health) this.health = health;
    if (account) this.account = account;
    if (requests) this.requests = requests;
    if (chats) this.relist(chats);
    if (chat) this.list = { ...this.list, chats: merged([chat], this.list?.chats ?? []) };
    if (event.changed) changes.dispatchEvent(new CustomEvent(event.changed));
    if (removed) this.remove(removed);
    if (problem || transcript) this.problem = this.chatId ? problem : undefined;
    this.reader.fold(event);
  }

  private async relist(page: ChatPage) {
    this.list = page;
    this.firstInbox = [];
    // Failing this, the inbox holds what the list knows.
    this.firstInbox = await api.inbox().catch(() => []);
    this.changed();
  }

  private remove(chatId: string) {
    const others = (chats: Chat[] = []) => chats.filter(({ id }) => id !== chatId);
    this.list = { ...this.list, chats: others(this.list?.chats) };
    this.firstInbox = others(this.firstInbox);
    if (chatId === this.chatId) this.fold({ problem: { code: "not_found", message: "It has been deleted." } });
  }
}

/** Puts two sets of chats in the list's order. Where both hold a chat, the first is believed. */
function merged(fresh: Chat[], other: Chat[], wanted = (_: Chat) => true): Chat[] {
  const chats = new Map([...other, ...fresh].map((chat) => [chat.id, chat]));
  return [...chats.values()]
    .filter(wanted)
    .sort((a, b) => Number(b.pinned) - Number(a.pinned) || Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
}
