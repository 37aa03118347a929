import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { View } from "../shell/pages.ts";
import { pane } from "../state/pane.ts";
import "./cb-terminal.ts";

/** This module is first loaded because the pane was opened. */
let justOpened = true;
addEventListener("cb-pane", () => {
  justOpened = pane.name === "terminal";
});

function asked(): boolean {
  const was = justOpened;
  justOpened = false;
  return was;
}

export const view: View = ({ chat, list }) =>
  chat && keyed(chat.id, html`<cb-terminal .chat=${chat} .chats=${list?.chats ?? []} .asked=${asked}></cb-terminal>`);
