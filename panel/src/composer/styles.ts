import { css } from "lit";

export const composerStyles = css`
  :host { position: relative; container-type: inline-size; }
  cb-alert { margin-bottom: 8px; }
  .box { padding: 4px 8px 8px; border: 1px solid var(--line); border-radius: 22px; background: var(--card); box-shadow: var(--shadow); }
  .box:has(textarea:focus) { border-color: color-mix(in srgb, var(--accent) 70%, var(--line)); }
  .bar { gap: 6px; }
  .bar > :first-child { margin-right: -6px; }
  .bar slot { gap: 0; }
  .attachments { padding: 8px 6px 0; }
  .upload { padding: 2px 0 6px 8px; }
  .upload progress { width: calc(100% - 8px); }
  /* An unseen copy of the text shares the field's cell and gives it its height. */
  .field { display: grid; grid-template-columns: minmax(0, 1fr); }
  .field::after { content: attr(data-text) " "; overflow: hidden; visibility: hidden; white-space: pre-wrap; }
  .field::after, textarea {
    grid-area: 1 / 1; box-sizing: border-box; max-height: 30dvh; padding: 10px 8px 8px; font: inherit; overflow-wrap: anywhere;
  }
  textarea, textarea:focus-visible { border: 0; outline: 0; background: none; color: inherit; resize: none; }
  textarea::placeholder { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  #commands {
    position: absolute; right: 0; bottom: calc(100% + 8px); left: 0; z-index: 1; max-height: min(40dvh, 20rem);
    padding: 6px; overflow-y: auto; box-shadow: var(--shadow); scrollbar-width: thin;
  }
  [role="option"] { height: 38px; gap: 10px; padding: 0 10px; border-radius: 10px; cursor: pointer; }
  [role="option"] code { flex: none; min-width: 5.5rem; max-width: 75%; }
  [role="option"]:hover { background: var(--tint); }
  [role="option"][aria-selected="true"] { background: var(--tint-strong); }
  @container (max-width: 540px) { .choosing slot { display: none; } }
`;
