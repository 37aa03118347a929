import { css, html } from "lit";
import { live } from "lit/directives/live.js";
import { pageStyles } from "../ui/page.ts";

/** A switch with no visible label. It shows only `on`: a flip is a request to the owner. */
export const toggle = (label: string, on: boolean, flip: (on: boolean) => void) =>
  html`<input type="checkbox" role="switch" aria-label=${label} .checked=${live(on)} @change=${() => flip(!on)} />`;

/** What the lists of both pages share. An .entry is a row's text, which opens it. */
export const rowStyles = [
  pageStyles,
  css`
    .entry {
      display: block; flex: 1; min-width: 0; margin: -6px -8px; padding: 6px 8px; border: 0; border-radius: 10px;
      font-weight: 400; text-align: start; overflow-wrap: anywhere;
    }
    .entry + * { margin-left: 10px; }
    .name { font-size: 0.9375rem; }
    .excerpt { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
    .tag { margin-left: 4px; white-space: nowrap; }
    .tag:empty { display: none; }
  `,
];
