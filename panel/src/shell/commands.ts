// What can be done from anywhere in the page.
import {
  mdiArchiveOutline,
  mdiCogOutline,
  mdiInboxOutline,
  mdiKeyboardOutline,
  mdiMagnify,
  mdiSquareEditOutline,
} from "@mdi/js";
import { stop } from "../data/api.ts";
import { chatHref, go } from "../state/route.ts";
import type { Store } from "../state/store.ts";
import type { Command } from "../ui/command.ts";

/** A command that only keys reach. */
export type Shortcut = Pick<Command, "label" | "keys" | "run">;

export function pageCommands(store: Store): Command[] {
  const search = async (query: string) => (await import("../dialogs/cb-search.ts")).search(store, query);
  const inbox = async () => (await import("../dialogs/cb-inbox.ts")).showInbox(store);
  const archive = async () => (await import("../dialogs/cb-archive.ts")).showArchive();
  const settings = async () => (await import("../dialogs/cb-settings.ts")).showSettings(() => help());
  const help = async () => (await import("../dialogs/cb-shortcuts.ts")).showShortcuts(shortcuts(store));
  return [
    { name: "new", label: "New chat", icon: mdiSquareEditOutline, keys: "Mod+Shift+O", run: () => go(chatHref("")) },
    { name: "search", label: "Search", icon: mdiMagnify, keys: "Mod+K", takesText: true, run: search },
    { name: "inbox", label: "Inbox", icon: mdiInboxOutline, keys: "Mod+I", run: inbox },
    { name: "archived", label: "Archived chats", icon: mdiArchiveOutline, run: archive },
    { name: "settings", label: "Settings", icon: mdiCogOutline, keys: "Mod+,", run: settings },
    { name: "shortcuts", label: "Keyboard shortcuts", icon: mdiKeyboardOutline, keys: "Mod+/", run: help },
  ];
}

export function shortcuts(store: Store, focusComposer = () => {}): Shortcut[] {
  const step = (by: number) => () => {
    const chats = store.list?.chats.filter(({ archived }) => !archived) ?? [];
    const next = chats[chats.findIndex(({ id }) => id === store.chatId) + by];
    if (next) go(chatHref(next.id));
  };
  const { chat } = store;
  return [
    { label: "Stop the turn", keys: "Mod+.", run: () => chat && chat.state !== "idle" && stop(chat.id) },
    { label: "Go to the message field", keys: "Shift+Escape", run: focusComposer },
    { label: "Previous chat", keys: "Alt+ArrowUp", run: step(-1) },
    { label: "Next chat", keys: "Alt+ArrowDown", run: step(1) },
    ...pageCommands(store).filter(({ keys }) => keys),
  ];
}
