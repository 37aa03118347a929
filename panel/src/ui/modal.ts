import { mdiClose } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { query } from "lit/decorators.js";
import type { Action } from "./action.ts";
import { controlStyles } from "./controls.ts";
import { emit } from "./events.ts";
import { base, icon, spinner } from "./styles.ts";

/** A dialog that is open for as long as its element is on the page. It sends cb-close when it is done. */
export abstract class Modal extends LitElement {
  @query("dialog") protected dialog!: HTMLDialogElement;
  /** A press beside the dialog closes it. Not so where that would lose what was typed. */
  protected light = true;

  protected abstract heading: string;
  protected abstract content(): unknown;

  /** Shows the dialog above the page, and resolves when it has closed. */
  show(): Promise<void> {
    document.body.append(this);
    return new Promise((resolve) => this.addEventListener("cb-close", () => resolve(this.remove())));
  }

  readonly close = () => this.dialog.close();

  override firstUpdated() {
    this.dialog.showModal();
  }

  protected pressed(event: MouseEvent) {
    const path = event.composedPath();
    const leaves = path.some((node) => node instanceof HTMLAnchorElement && !node.hasAttribute("download"));
    if (leaves || (this.light && path[0] === this.dialog)) this.close();
  }

  protected closed() {
    emit(this, "cb-close");
  }

  /** Ends a form: why it last failed, Cancel, and the button that acts. With no `press`, that submits the form. */
  protected footer(verb: string, { alert, busy }: Action, press?: () => unknown, look = "") {
    return html`${alert}<div class="row end">
      ${busy ? spinner : nothing}
      <button type="button" @click=${this.close}>Cancel</button>
      <button class="primary ${look}" aria-disabled=${busy} @click=${press}>${verb}</button>
    </div>`;
  }

  override render() {
    return html`<dialog aria-labelledby="heading" @click=${this.pressed} @close=${this.closed}>
      <div class="row top">
        <h2 id="heading" class="grow clip">${this.heading}</h2>
        <button class="quiet round" aria-label="Close" @click=${this.close}>${icon(mdiClose)}</button>
      </div>
      <div class="stack body">${this.content()}</div>
    </dialog>`;
  }

  static override styles = [
    base,
    controlStyles,
    css`
      :host { display: contents; }
      dialog {
        width: 28rem; max-width: calc(100vw - 16px); max-height: calc(100dvh - 48px - 2 * max(var(--inset-top, 0px), var(--inset-bottom, 0px))); padding: 0; overflow: hidden;
        border: 1px solid var(--line); border-radius: 18px; background: var(--card); color: var(--text); box-shadow: var(--shadow);
      }
      dialog[open] { display: flex; flex-direction: column; }
      dialog::backdrop { background: rgb(0 0 0 / 45%); }
      .top { flex: none; padding: 12px 12px 4px 20px; }
      .body { min-height: 0; padding: 6px 20px 20px; overflow-y: auto; scrollbar-width: thin; }
      .body > * { flex: none; }
      form label:not([class]) { display: grid; gap: 4px; }
      label + .note { margin-top: 4px; }
      p { overflow-wrap: anywhere; }
      .end { position: sticky; bottom: -20px; margin-bottom: -20px; padding: 6px 0 20px; background: var(--card); }
    `,
  ];
}
