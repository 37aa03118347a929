import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { titleOf } from "../chat/commands.ts";
import { listArchive, updateChat } from "../data/api.ts";
import type { Chat } from "../data/schema";
import { chatHref } from "../state/route.ts";
import { moment } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import "../ui/cb-more.ts";
import { Modal } from "../ui/modal.ts";
import { chatList } from "./list.ts";

export const showArchive = () => new Archive().show();

/** The archived chats, to be read or restored. */
@customElement("cb-archive")
class Archive extends Modal {
  protected heading = "Archived chats";
  @state() private chats: Chat[] = [];
  /** The cursor of the next page, while there is one. */
  @state() private next: string | undefined = "";
  private readonly action = new Action(this);

  private readonly load = async () => {
    const { chats, next } = await listArchive(this.next ?? "");
    [this.chats, this.next] = [[...this.chats, ...chats], next];
  };

  private restore(chat: Chat) {
    this.action.run(async () => {
      await updateChat(chat.id, { archived: false });
      this.chats = this.chats.filter((other) => other !== chat);
    });
  }

  protected content() {
    if (this.next === undefined && !this.chats.length) {
      return html`<p class="empty small">Nothing is archived. Archive a chat from its menu to take it off the list and keep it.</p>`;
    }
    return html`${this.action.alert}
      <ul class="small">
        ${this.chats.map(
          (chat) => html`<li class="row">
            <a class="grow" href=${chatHref(chat.id)}>
              <p class="clip title">${titleOf(chat)}</p><p class="when">${moment(chat.updatedAt)}</p>
            </a>
            <button class="quiet" aria-label="Restore ${titleOf(chat)}" @click=${() => this.restore(chat)}>Restore</button>
          </li>`,
        )}
      </ul>
      ${this.next === undefined ? nothing : html`<cb-more .load=${this.load}>Load more</cb-more>`}`;
  }

  static override styles = [...Modal.styles, chatList];
}
