import { mdiCalendarClockOutline, mdiPencilOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Item } from "../data/schema";
import { chatHref } from "../state/route.ts";
import { askToRerun } from "./rerun.ts";
import { schedule } from "./schedule.ts";
import "../ui/cb-images.ts";
import { site } from "../state/site.ts";
import { base, icon } from "../ui/styles.ts";

/** Something that the user said. */
@customElement("cb-prompt")
export class Prompt extends LitElement {
  @property() chatId = "";
  @property({ attribute: false }) item!: Item;
  /** Set while the chat may be run again from here. It resolves to the chat's id. */
  @property({ attribute: false }) prepare?: () => Promise<string>;

  override render() {
    const { prepare } = this;
    const { text, images, message, code, branch } = this.item;
    const label = message ? "Steered" : code === "goal" && "Goal";
    return html`
      <h2 class="unseen">You said</h2>
      ${label ? html`<span class="label muted">${label}</span>` : nothing}
      ${branch ? html`<a class="label muted" href=${chatHref(branch)}>Edited · see the earlier version</a>` : nothing}
      ${images?.length ? html`<cb-images .chatId=${this.chatId} .images=${images}></cb-images>` : nothing}
      <div class="row">
        ${
          text && !code && !site.attached
            ? html`<button class="quiet round" aria-label="Turn into a task" title="Turn into a task" @click=${() => schedule(this.chatId, text)}>${icon(mdiCalendarClockOutline)}</button>`
            : nothing
        }
        ${
          prepare && !message && !code
            ? html`<button class="quiet round" aria-label="Edit and rerun" title="Edit and rerun" @click=${() => askToRerun(this.chatId, this.item, prepare)}>${icon(mdiPencilOutline)}</button>`
            : nothing
        }
        ${text ? html`<p class="plain" dir="auto">${text}</p>` : nothing}
      </div>
    `;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex-direction: column; align-items: end; gap: 4px; }
      cb-images { justify-content: end; max-width: 85%; }
      .label { padding-right: 12px; font-size: 0.75rem; }
      .row { align-self: stretch; justify-content: end; align-items: end; gap: 2px; }
      p { min-width: 0; max-width: 85%; padding: 9px 16px; border-radius: 20px; background: var(--tint-strong); }
      .round .icon { width: 16px; height: 16px; }
      @media (hover: hover) { :host(:not(:hover)) button:not(:focus-visible) { opacity: 0; } }
    `,
  ];
}
