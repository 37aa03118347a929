import type { Terminal } from "@xterm/xterm";
import { css, html, LitElement, unsafeCSS } from "lit";
import { customElement, query, state } from "lit/decorators.js";
import { TerminalLink } from "../data/terminal.ts";
import { base } from "../ui/styles.ts";
import { codeOf, type TouchKey, withCtrl } from "./cb-touch-keys.ts";
import { background, openScreen, screenStyles } from "./screen.ts";

const encoder = new TextEncoder();

/** One terminal's screen and keys. It stays attached while it is off the page, and sends cb-link when its link changes. */
@customElement("cb-screen")
export class ScreenView extends LitElement {
  terminalId = "";
  link?: TerminalLink;
  @state() private ctrl = false;
  @query(".fitted") private fitted!: HTMLElement;
  private screen?: Terminal;

  override firstUpdated() {
    const screen = openScreen(this.fitted, this.renderRoot as ShadowRoot);
    const link = new TerminalLink(this.terminalId, {
      write: (output, shown) => screen.write(output, shown),
      size: () => ({ cols: screen.cols, rows: screen.rows }),
      changed: () => this.dispatchEvent(new Event("cb-link", { bubbles: true })),
    });
    Object.assign(this, { screen, link });
    screen.onResize(() => link.resize());
    screen.onData((typed) => this.type(this.ctrl ? withCtrl(typed) : typed));
    screen.onBinary((bytes) => link.type(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    screen.attachCustomKeyEventHandler((event) => !this.isForBrowser(event, screen));
    screen.focus();
  }

  override focus() {
    this.screen?.focus();
  }

  /** Has the output read out, which slows a busy screen. */
  speak() {
    if (this.screen) this.screen.options.screenReaderMode = true;
    this.focus();
  }

  dispose() {
    this.link?.leave();
    this.screen?.dispose();
  }

  /** Leaves the way out, pasting, and copying a selection to the browser. */
  private isForBrowser(event: KeyboardEvent, screen: Terminal): boolean {
    const key = event.ctrlKey && !event.altKey ? event.key.toLowerCase() : "";
    const copies = key === "c" && screen.hasSelection();
    if (copies) setTimeout(() => screen.clearSelection()); // so that the next Ctrl+C interrupts
    return copies || key === "v" || (event.key === "Escape" && event.shiftKey);
  }

  private type(input: string) {
    this.ctrl = false;
    this.link?.type(encoder.encode(input));
  }

  private pressed({ detail: key }: CustomEvent<TouchKey>) {
    if (key === "Ctrl") this.ctrl = !this.ctrl;
    else this.type(codeOf(key, this.ctrl, this.screen?.modes.applicationCursorKeysMode ?? false));
    this.focus();
  }

  override render() {
    return html`<div class="frame grow"><div class="fitted"></div></div>
      <cb-touch-keys .ctrl=${this.ctrl} @cb-key=${this.pressed}></cb-touch-keys>`;
  }

  static override styles = [
    base,
    screenStyles,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .frame { position: relative; background: ${unsafeCSS(background)}; }
      .fitted { position: absolute; inset: 8px 0 4px 10px; overflow: clip; font-family: var(--mono); }
      .xterm .xterm-viewport { background: none; overflow: hidden; }
    `,
  ];
}
