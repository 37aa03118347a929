import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { fromToken } from "../data/token.ts";
import type { View } from "../shell/pages.ts";
import "./cb-trash.ts";
import "./cb-workspace.ts";
import { trashRoute } from "./cb-workspaces.ts";

/** The place, if there is one, is `trashRoute` or the token of the workspace whose files are shown. */
export const view: View = ({ account, about }, place) => {
  if (place === trashRoute) return html`<cb-trash></cb-trash>`;
  return fromToken(place)
    ? keyed(place, html`<cb-workspace .name=${fromToken(place)}></cb-workspace>`)
    : html`<cb-workspaces .about=${about} .models=${account?.models ?? []}></cb-workspaces>`;
};
