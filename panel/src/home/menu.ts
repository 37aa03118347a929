import { mdiMenu } from "@mdi/js";
import { html } from "lit";
import { icon } from "../ui/styles.ts";
import { frame } from "./frame.ts";

/** Opens Home Assistant's sidebar. Every screen has one while the frame is narrow. */
export const homeMenu = html`<button class="quiet round home" aria-label="Home Assistant menu" @click=${() => frame.toggleMenu()}>
  ${icon(mdiMenu)}
</button>`;
