import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { View } from "../shell/pages.ts";
import "./cb-history.ts";
import "./cb-past-thread.ts";

export const view: View = (_, id) =>
  id ? keyed(id, html`<cb-past-thread .thread=${id}></cb-past-thread>`) : html`<cb-history></cb-history>`;
