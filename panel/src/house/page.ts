import { html } from "lit";
import type { View } from "../shell/pages.ts";
import "./cb-house.ts";

export const view: View = ({ about }, place) => about && html`<cb-house .about=${about} .place=${place}></cb-house>`;
