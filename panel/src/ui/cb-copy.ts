import { mdiCheck, mdiContentCopy } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { base, icon } from "./styles.ts";

/** A button that copies text, over plain HTTP too. */
@customElement("cb-copy")
export class Copy extends LitElement {
  @property() text = "";
  @property() label = "Copy";
  @state() private outcome: "" | "Copied" | "Could not copy" = "";
  private timer = 0;

  private async copy() {
    const copied = await writeClipboard(this.text);
    this.renderRoot.querySelector("button")?.focus({ preventScroll: true });
    this.outcome = copied ? "Copied" : "Could not copy";
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.outcome = "";
    }, 2000);
  }

  override render() {
    return html`<button class="quiet" aria-label=${this.label} title=${this.label} @click=${this.copy}>
      ${icon(this.outcome === "Copied" ? mdiCheck : mdiContentCopy)}
    </button><span class="muted" aria-live="polite">${this.outcome}</span>`;
  }

  static override styles = [
    base,
    css`
      :host { display: inline-flex; align-items: center; flex: none; font-size: 0.75rem; user-select: none; }
      button { min-height: 32px; padding: 0 8px; border-radius: 8px; }
      .icon { width: 16px; height: 16px; }
      span:not(:empty) { padding-right: 8px; }
    `,
  ];
}

async function writeClipboard(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP has no clipboard API. Safari runs the older command only on a selection, hence the field.
    const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
    field.style.cssText = "position: fixed; top: 0; opacity: 0";
    field.oncopy = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}
