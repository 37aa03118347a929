import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Item } from "../data/schema";
import "./cb-changes.ts";

/** The files that a turn changed. */
export const view = (chatId: string, item: Item) =>
  keyed(item.changes?.id, html`<cb-changes .chatId=${chatId} .item=${item}></cb-changes>`);
