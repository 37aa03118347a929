import { html } from "lit";
import type { View } from "../shell/pages.ts";
import "./cb-notices.ts";

export const view: View = ({ about }) => html`<cb-notices .addon=${about?.addon}></cb-notices>`;
