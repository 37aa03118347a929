import { html } from "lit";
import { fromToken } from "../data/token.ts";
import type { View } from "../shell/pages.ts";
import "./cb-skills.ts";

/** The place is a workspace's token. */
export const view: View = (_, place) => html`<cb-skills .workspace=${fromToken(place) || "default"}></cb-skills>`;
