import { mdiDotsVertical } from "@mdi/js";
import { css, html } from "lit";
import { customElement } from "lit/decorators.js";
import { type Command, perform } from "./command.ts";
import { Modal } from "./modal.ts";
import { base, icon } from "./styles.ts";

const margin = 8;

/** A round button that opens a menu of commands. */
export function menuButton(label: string, path: string, commands: () => Command[]) {
  const open = (event: Event) =>
    Object.assign(new Menu(), { heading: label, anchor: event.currentTarget, commands: commands() }).show();
  return html`<button class="quiet round menu" aria-label=${label} title=${label} aria-haspopup="menu" @click=${open}>${icon(path)}</button>`;
}

/** The menu of one thing among others. */
export const actionsButton = (name: string, commands: () => Command[]) =>
  menuButton(`Actions for ${name}`, mdiDotsVertical, commands);

@customElement("cb-menu")
class Menu extends Modal {
  heading = "";
  anchor!: Element;
  commands: Command[] = [];

  /** Opens below its button where there is room, and towards the middle of the page. */
  override firstUpdated() {
    const { left, right, top, bottom } = this.anchor.getBoundingClientRect();
    super.firstUpdated();
    const { offsetWidth, offsetHeight, style } = this.dialog;
    const x = left + offsetWidth + margin < innerWidth ? left : right - offsetWidth;
    const y = bottom + offsetHeight + margin < innerHeight ? bottom + 4 : top - offsetHeight - 4;
    style.inset = `${Math.max(margin, y)}px auto auto ${Math.max(margin, x)}px`;
  }

  private keydown(event: KeyboardEvent) {
    const entries = [...this.renderRoot.querySelectorAll("button")];
    const at = entries.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    entries.at(next % entries.length)?.focus();
  }

  private choose(command: Command) {
    this.close();
    perform(command);
  }

  protected content() {
    return this.commands.map(
      (command) =>
        html`<button role="menuitem" class=${command.dangerous ? "bad" : ""} @click=${() => this.choose(command)}>
          ${icon(command.icon)}${command.label}
        </button>`,
    );
  }

  override render() {
    return html`<dialog aria-label=${this.heading} @click=${this.pressed} @close=${this.closed}>
      <div role="menu" aria-label=${this.heading} @keydown=${this.keydown}>${this.content()}</div>
    </dialog>`;
  }

  static override styles = [
    base,
    css`
      dialog {
        margin: 0; padding: 0; border: 1px solid var(--line); border-radius: 14px;
        background: var(--card); color: var(--text); box-shadow: var(--shadow);
      }
      dialog::backdrop { background: none; }
      div { display: grid; min-width: 12rem; padding: 6px; }
      button { justify-content: start; gap: 10px; min-height: 40px; padding: 0 14px 0 10px; border: 0; border-radius: 9px; font-weight: 400; }
      button:focus-visible { outline-offset: -2px; }
    `,
  ];
}
