// What pages and dialogs share.
import { css, html } from "lit";
import { live } from "lit/directives/live.js";

/** A labelled switch. It shows only `on`: a flip is a request to the owner. */
export const switchRow = (label: string, note: string, on: boolean, flip: (on: boolean) => void) =>
  html`<label class="row switch small">
    <span class="grow"><span class="name">${label}</span><span class="note muted">${note}</span></span>
    <input type="checkbox" role="switch" .checked=${live(on)} @change=${() => flip(!on)} />
  </label>`;

export type Fact = readonly [name: string, value: unknown];

/** Names beside their values. One with no value is left out. */
export const factList = (facts: Fact[]) =>
  html`<dl class="facts small">${facts.filter(([, value]) => value).map(([name, value]) => html`<dt class="muted">${name}</dt><dd>${value}</dd>`)}</dl>`;

export const controlStyles = css`
  .field { display: flex; flex-direction: column; gap: 4px; min-width: 0; font-size: 0.875rem; }
  .name, legend { font-weight: 500; }
  dl.facts { display: grid; grid-template-columns: auto minmax(0, 1fr); align-items: baseline; gap: 6px 20px; margin: 0; }
  dd { margin: 0; overflow-wrap: anywhere; }
  select {
    padding-right: 30px; appearance: none; text-overflow: ellipsis; cursor: pointer;
    background: conic-gradient(from -45deg at bottom, var(--muted) 90deg, transparent 0) right 12px center / 10px 5px no-repeat var(--card);
  }
  .switch { gap: 16px; cursor: pointer; }
  input[role="switch"] {
    width: 40px; height: 24px; appearance: none; border: 0; border-radius: 12px; cursor: pointer; outline-offset: 2px;
    background: radial-gradient(circle, var(--card) 8px, transparent 9px) left / 24px no-repeat var(--edge);
  }
  input[role="switch"]:checked { background-color: var(--accent); background-position: right; }
  @media (forced-colors: active) { select, input[role="switch"] { appearance: auto; } }
`;
