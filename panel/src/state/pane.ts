// Which pane is open beside the chat. It stays open from chat to chat.
import type { PaneName } from "../shell/pages.ts";

export const pane: { name?: PaneName; place: string } = { place: "" };

/** Opens a pane, at a place such as a file's path. With no name, closes it. */
export function openPane(name?: PaneName, place = "") {
  Object.assign(pane, { name, place });
  dispatchEvent(new Event("cb-pane"));
}
