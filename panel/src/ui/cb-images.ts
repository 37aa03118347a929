import { mdiClose } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { imageUrl } from "../data/api.ts";
import { attempt } from "./command.ts";
import { emit } from "./events.ts";
import { base, icon } from "./styles.ts";

/** Thumbnails that open larger. Their height is fixed, so that nothing moves as they load. */
@customElement("cb-images")
export class Images extends LitElement {
  /** The chat that holds them, or "" for those not yet sent. */
  @property() chatId = "";
  @property({ attribute: false }) images: string[] = [];
  @property() description = "";
  /** Each has a button that sends cb-remove. */
  @property({ type: Boolean, reflect: true }) removable = false;

  override render() {
    return this.images.map((image, index) => {
      const url = imageUrl(this.chatId, image);
      const description = this.description || `Image ${index + 1}`;
      const view = async () => (await import("../dialogs/cb-viewer.ts")).view(url, image, description);
      return html`<span>
        <button class="view" title="View larger" aria-haspopup="dialog" @click=${() => attempt(view)}>
          <img src=${url} alt=${description} loading="lazy" decoding="async" />
        </button>
        ${
          this.removable
            ? html`<button class="remove" aria-label="Remove image ${index + 1}" @click=${() => emit(this, "cb-remove", image)}>${icon(mdiClose)}</button>`
            : nothing
        }
      </span>`;
    });
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex-wrap: wrap; gap: 8px; }
      :host([removable]) { --height: 64px; }
      span { position: relative; display: flex; max-width: 100%; }
      .view { max-width: 100%; padding: 0; overflow: hidden; border-radius: 12px; cursor: zoom-in; }
      img { height: var(--height, 120px); min-width: 64px; max-width: min(100%, 2 * var(--height, 120px)); object-fit: cover; }
      :host([removable]) img { width: 64px; }
      .remove, .remove:hover { position: absolute; top: -6px; right: -6px; width: 24px; min-height: 24px; padding: 0; background: var(--card); }
      .icon { width: 14px; height: 14px; }
    `,
  ];
}
