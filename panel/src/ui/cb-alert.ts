import { mdiAlertCircleOutline } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { base, icon } from "./styles.ts";

/** Says what went wrong, in place. */
export class Alert extends LitElement {
  override render() {
    return html`<div role="alert">${icon(mdiAlertCircleOutline)}<slot class="grow"></slot></div>`;
  }

  static override styles = [
    base,
    css`
      div {
        display: flex; gap: 10px; padding: 10px 14px; border-radius: 12px; font-size: 0.875rem; text-align: start;
        background: color-mix(in srgb, var(--bad) 9%, var(--card)); overflow-wrap: anywhere;
      }
      slot { display: block; }
      .icon { margin-top: 1px; color: var(--bad); }
    `,
  ];
}

// Not by decorator: Node.js cannot read those, and its tests of Action load this file.
customElements.define("cb-alert", Alert);
