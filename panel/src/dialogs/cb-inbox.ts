import { html } from "lit";
import { customElement } from "lit/decorators.js";
import { titleOf } from "../chat/commands.ts";
import { updateChat } from "../data/api.ts";
import type { Chat } from "../data/schema";
import { standing } from "../shell/standing.ts";
import { chatHref } from "../state/route.ts";
import type { Store } from "../state/store.ts";
import { moment } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { Modal } from "../ui/modal.ts";
import { chatList } from "./list.ts";

export function showInbox(store: Store) {
  const inbox = Object.assign(new Inbox(), { store });
  store.subscribe(inbox);
  return inbox.show();
}

/** The chats that need attention. Opening one answers nothing. */
@customElement("cb-inbox")
class Inbox extends Modal {
  protected heading = "Inbox";
  store!: Store;
  private readonly action = new Action(this);

  protected content() {
    const { inbox } = this.store;
    if (!inbox.length)
      return html`<p class="empty small">Nothing needs you. Chats that ask, fail or finish while you are away appear here.</p>`;
    const unread = inbox.filter((chat) => chat.unread);
    const markRead = async () => {
      for (const { id } of unread) await updateChat(id, { unread: false });
    };
    return html`<ul class="small">${inbox.map((chat) => this.entry(chat))}</ul>
      ${this.action.alert}
      <div ?hidden=${!unread.length}>
        <button aria-disabled=${this.action.busy} @click=${() => this.action.run(markRead)}>Mark all as read</button>
      </div>`;
  }

  private entry(chat: Chat) {
    const mark = standing(chat, this.store.requests);
    return html`<li><a href=${chatHref(chat.id)}>
      <span class="row"><span class="grow clip title">${titleOf(chat)}</span><span class="when">${moment(chat.updatedAt)}</span></span>
      <span class="row muted"><span class="row ${mark?.tone}">${mark?.shape}</span>${mark?.label}</span>
    </a></li>`;
  }

  static override styles = [...Modal.styles, chatList];
}
