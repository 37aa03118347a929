import { css, html } from "lit";

export const icon = (path: string) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${path} /></svg>`;
export const spinner = html`<span class="spinner" aria-hidden="true"></span>`;
/** Stands in for what is on its way. It shows only if that is slow. */
export const loading = html`<p class="loading">${spinner}<span class="unseen">Loading…</span></p>`;

/** What every element starts from. The colours are defined in page.css. */
export const base = css`
  :host { display: block; min-width: 0; }
  :host([hidden]), [hidden] { display: none !important; }
  * { box-sizing: border-box; }
  h1, h2, h3, p, pre, ul { margin: 0; }
  h2 { font-size: 1.125rem; font-weight: 500; overflow-wrap: anywhere; }
  h3 { font-size: 0.9375rem; font-weight: 500; overflow-wrap: anywhere; }
  a { color: var(--accent); }
  summary { cursor: pointer; }
  summary::marker { color: var(--muted); font-size: 0.9em; }
  code, pre { font-family: var(--mono); font-size: 0.8125rem; }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }

  button, .button {
    display: inline-flex; align-items: center; justify-content: center; gap: 6px; flex: none;
    min-height: 36px; padding: 0 14px; border: 1px solid var(--line); border-radius: 18px;
    background: transparent; color: var(--text); font: inherit; font-size: 0.875rem; font-weight: 500;
    text-decoration: none; cursor: pointer;
  }
  :is(button, .button):hover { background: var(--tint); }
  :is(button, .button).primary { border-color: transparent; background: var(--accent); color: var(--on-accent); }
  :is(button, .button).primary:hover { filter: brightness(1.08); }
  :is(button, .button).quiet { border-color: transparent; color: var(--muted); }
  :is(button, .button).round { width: 36px; padding: 0; }
  button:disabled, button[aria-disabled="true"] { opacity: 0.45; cursor: default; }
  /* iOS zooms in on a field whose text is smaller. */
  input, textarea, select {
    min-width: 0; min-height: 36px; padding: 0 12px; border: 1px solid var(--edge); border-radius: 10px;
    background: var(--card); color: inherit; font: inherit; font-size: 1rem;
  }
  textarea { padding: 8px 12px; resize: vertical; }
  :is(input, textarea, select):focus-visible { outline-offset: -1px; }
  [type="radio"], [type="checkbox"] { flex: none; width: 16px; height: 16px; min-height: 0; margin: 0; padding: 0; accent-color: var(--accent); }
  fieldset, legend { min-width: 0; margin: 0; padding: 0; border: 0; }
  .option { display: flex; align-items: center; gap: 10px; padding: 6px 8px; border-radius: 10px; overflow-wrap: anywhere; cursor: pointer; }
  .option:hover, .option:has(:checked) { background: var(--tint); }
  .option:has(:disabled) { background: none; cursor: default; }
  progress {
    display: block; width: 100%; height: 4px; overflow: hidden; appearance: none;
    border: 0; border-radius: 2px; background: var(--line); color: var(--accent);
  }
  ::-webkit-progress-bar { background: none; }
  ::-webkit-progress-value { background: currentColor; }
  ::-moz-progress-bar { background: currentColor; }
  mark { background: #ffe27a; color: #1b1e22; }
  ::highlight(found) { background-color: #ffe27a; color: #1b1e22; }
  ::placeholder { color: var(--muted); opacity: 1; }

  .icon { width: 18px; height: 18px; flex: none; fill: currentColor; }
  .round .icon { width: 20px; height: 20px; }
  .row { display: flex; align-items: center; gap: 8px; min-width: 0; }
  .wrap { flex-wrap: wrap; }
  .end { justify-content: end; }
  .stack { display: flex; flex-direction: column; gap: 12px; }
  .grow { flex: 1; min-width: 0; }
  .clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .muted { color: var(--muted); }
  .small { font-size: 0.875rem; }
  .note { display: block; font-size: 0.8125rem; }
  .bad { color: var(--bad); }
  .accent { color: var(--accent); }
  .good { color: var(--good); }
  .warn { color: var(--warn); }
  .plain { white-space: pre-wrap; overflow-wrap: anywhere; }
  .card { padding: 14px 16px; border: 1px solid var(--line); border-radius: 16px; background: var(--card); }
  .tag { flex: none; padding: 0 8px; border-radius: 10px; background: var(--tint); color: var(--muted); font-size: 0.75rem; font-weight: 400; }
  .unseen {
    position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%);
    white-space: nowrap; user-select: none;
  }
  .spinner {
    width: 14px; height: 14px; margin: 2px; flex: none; border: 2px solid var(--line);
    border-top-color: var(--accent); border-radius: 50%; animation: spin 0.9s linear infinite;
  }
  .loading { display: flex; justify-content: center; padding: 48px 0; transition: opacity 0s 0.3s; }
  @starting-style { .loading { opacity: 0; } }
  @keyframes spin { to { transform: rotate(1turn); } }
  @media (prefers-reduced-motion: reduce) { * { animation: none !important; } }
`;

/** A screen with one thing to say, in its middle. */
export const hero = css`
  .hero {
    display: flex; flex-direction: column; align-items: center; gap: 16px;
    max-width: 30rem; margin: auto; padding: 24px 20px; text-align: center; text-wrap: pretty;
  }
  .hero > .icon {
    width: 52px; height: 52px; padding: 12px; border-radius: 16px;
    background: color-mix(in srgb, var(--accent) 12%, transparent); color: var(--accent);
  }
  .hero :is(h1, h2) { font-size: 1.5rem; font-weight: 500; line-height: 1.25; }
`;
