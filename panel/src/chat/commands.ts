// What can be done with a chat as a whole.

import {
  mdiArchiveArrowDownOutline,
  mdiArchiveArrowUpOutline,
  mdiArrowCollapseVertical,
  mdiDeleteOutline,
  mdiPencilOutline,
  mdiPinOffOutline,
  mdiPinOutline,
  mdiSourceFork,
  mdiTrayArrowDown,
} from "@mdi/js";
import { html } from "lit";
import { forgetDraft } from "../composer/drafts.ts";
import * as api from "../data/api.ts";
import type { Chat } from "../data/schema";
import { chatHref, chatInAddress, go } from "../state/route.ts";
import { site } from "../state/site.ts";
import { ask } from "../ui/cb-form.ts";
import type { Command } from "../ui/command.ts";
import { download } from "../ui/download.ts";

export const titleOf = (chat: Chat) => chat.title || "New chat";

export const compact = (chatId: string, requestId: string) => api.send(chatId, { requestId, intent: "compact" });

/** Opens a copy of a chat, up to the end of one turn or whole. */
export async function fork(chatId: string, requestId: string, through?: number) {
  go(chatHref((await api.fork(chatId, requestId, through)).id));
}

export function chatCommands(chat: Chat): Command[] {
  const { id, pinned, archived } = chat;
  const pin = () => api.updateChat(id, { pinned: !pinned });
  const archive = () => api.updateChat(id, { archived: !archived });
  const ofCodex = [
    { name: "fork", label: "Fork into a new chat", icon: mdiSourceFork, run: () => fork(id, api.newRequestId()) },
    {
      name: "compact",
      label: "Compact the context",
      icon: mdiArrowCollapseVertical,
      run: () => compact(id, api.newRequestId()),
    },
  ];
  return [
    { name: "rename", label: "Rename", icon: mdiPencilOutline, takesText: true, run: (title) => rename(chat, title) },
    pinned
      ? { name: "unpin", label: "Unpin", icon: mdiPinOffOutline, run: pin }
      : { name: "pin", label: "Pin", icon: mdiPinOutline, run: pin },
    ...(chat.provider ? [] : ofCodex),
    { name: "export", label: "Export as Markdown", icon: mdiTrayArrowDown, run: () => download(api.exportUrl(id)) },
    archived
      ? { name: "restore", label: "Restore", icon: mdiArchiveArrowUpOutline, run: archive }
      : { name: "archive", label: "Archive", icon: mdiArchiveArrowDownOutline, run: archive },
    { name: "delete", label: "Delete", icon: mdiDeleteOutline, dangerous: true, run: () => remove(chat) },
  ];
}

function rename(chat: Chat, title: string) {
  if (title) return api.updateChat(chat.id, { title });
  const select = (event: Event) => (event.target as HTMLInputElement).select();
  return ask({
    heading: "Rename chat",
    body: html`<input name="title" aria-label="Title" required autofocus autocomplete="off" .value=${chat.title} @focus=${select} />`,
    verb: "Rename",
    submit: (field) => api.updateChat(chat.id, { title: field("title") }),
  });
}

function remove(chat: Chat) {
  return ask({
    heading: "Delete this chat?",
    body: html`<p>“${titleOf(chat)}” will be deleted for good${chat.provider ? ". Claude Code keeps its own session" : site.attached ? ". The attached server keeps its thread" : ", Codex's copy included"}.</p>
      <p class="muted">Files in its workspace stay.${chat.state === "idle" || chat.shared ? "" : " The turn under way is stopped."}</p>`,
    verb: "Delete",
    dangerous: true,
    submit: async () => {
      await api.deleteChat(chat.id);
      forgetDraft(chat.id);
      if (chatInAddress() === chat.id) go(chatHref(""));
    },
  });
}
