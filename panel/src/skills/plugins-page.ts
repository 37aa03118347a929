import { html } from "lit";
import type { View } from "../shell/pages.ts";
import "./cb-plugins.ts";

export const view: View = () => html`<cb-plugins></cb-plugins>`;
