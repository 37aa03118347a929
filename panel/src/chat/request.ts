// What the cards of approvals and questions share.
import { css, html, nothing } from "lit";
import type { Request } from "../data/schema";
import { revealed } from "../text/format.ts";

export const askedBy = ({ agent }: Request) =>
  agent ? html`<p class="by muted small plain">Asked by sub-agent ${revealed(agent)}</p>` : nothing;

export const notesOf = ({ notes = [] }: Request) =>
  notes.map((note) => html`<p class="small plain">${revealed(note)}</p>`);

export const requestCard = css`
  .card { gap: 10px; border-color: color-mix(in srgb, var(--warn) 55%, var(--line)); }
  h2 { font-size: 0.9375rem; }
  .by { margin: -8px 0 0 26px; }
  .subject { gap: 6px; max-height: max(36dvh, 100dvh - 440px); margin-bottom: -10px; overflow-y: auto; }
  /* A hint that sticks to the lower edge, and a blank at the very end that covers it. */
  .subject::before, .subject::after { flex: none; order: 1; height: 18px; background: var(--card); }
  .subject::before {
    content: "Scroll for the rest"; position: sticky; bottom: -1px; margin-top: -6px;
    color: var(--warn); font-size: 0.75rem; text-align: center;
  }
  .subject::after { content: ""; position: relative; margin-top: -24px; }
  /* The blank cuts the hint in half near the end. Where the scrolling can drive it, it shows whole or not at all. */
  @supports (animation-timeline: scroll()) {
    .subject::before { visibility: hidden; animation: hint linear; animation-timeline: scroll(); animation-range: 0 calc(100% - 1px); }
    .subject::after { display: none; }
    @keyframes hint { from, to { visibility: visible; } }
  }
  .subject > * { flex: none; }
  @media (max-width: 480px) { .card { padding: 12px; } }
`;
