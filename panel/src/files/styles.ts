import { css } from "lit";
import { controlStyles } from "../ui/controls.ts";

/** The bar of labelled selects above a preview. */
export const previewOptionStyles = [
  controlStyles,
  css`
  .options { flex: none; padding: var(--options-padding, 8px 12px 8px 20px); border-bottom: var(--options-border, 1px solid var(--line)); }
  .options label { min-width: 0; max-width: 100%; }
  .options select { width: auto; min-width: 0; }
`,
];
