import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Link } from "../data/schema";
import "../ui/cb-copy.ts";
import { pageStyles } from "../ui/page.ts";

/** A pairing link, as a QR code and as text, at the address that the user picks. */
@customElement("cb-link")
export class LinkView extends LitElement {
  @property({ attribute: false }) link!: Link;
  @state() private chosen = 0;

  private choose(event: Event) {
    this.chosen = (event.target as HTMLSelectElement).selectedIndex;
  }

  override render() {
    const { addresses } = this.link;
    const { url = "", qr = [] } = addresses[this.chosen] ?? {};
    const dots = qr.flatMap((row, y) => [...row].map((dot, x) => (dot === "#" ? `M${x} ${y}h1v1h-1z` : "")));
    const local = /^(127\.|\[::1\])/.test(new URL(url).hostname);
    return html`<div class="stack small">
      ${
        local
          ? html`<p>This link works only on this computer. For a phone, start Codex Bridge with <code>--lan</code>.</p>`
          : html`<svg viewBox="-4 -4 ${qr.length + 8} ${qr.length + 8}" role="img" aria-label="QR code of the link"><path d=${dots.join("")} /></svg>`
      }
      ${
        addresses.length > 1
          ? html`<label class="field">Address<select @change=${this.choose}>${addresses.map(({ url }) => html`<option>${new URL(url).host}</option>`)}</select></label>`
          : nothing
      }
      <div class="row"><code class="grow plain">${url}</code><cb-copy label="Copy link" .text=${url}></cb-copy></div>
      <p class="muted">It pairs one browser, within ten minutes.</p>
    </div>`;
  }

  static override styles = [
    pageStyles,
    css`svg { align-self: center; width: 220px; border-radius: 12px; background: white; shape-rendering: crispEdges; }`,
  ];
}
