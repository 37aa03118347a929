import { css, html } from "lit";
import { customElement } from "lit/decorators.js";
import type { Shortcut } from "../shell/commands.ts";
import { modifier, onTouchScreen } from "../ui/keys.ts";
import { Modal } from "../ui/modal.ts";

type Line = Pick<Shortcut, "label" | "keys">;

const byKeyboard: Line[] = [
  { label: "Send, or queue during a turn", keys: "Enter" },
  { label: "Steer the running turn", keys: "Mod+Enter" },
  { label: "New line", keys: "Shift+Enter" },
];
const byTouch: Line[] = [
  { label: "Send, or steer the running turn", keys: "Mod+Enter" },
  { label: "New line", keys: "Enter" },
];
const inComposer = [...(onTouchScreen() ? byTouch : byKeyboard), { label: "Commands", keys: "/" }];
const keyNames: Record<string, string> = { Mod: modifier, Escape: "Esc", ArrowUp: "↑", ArrowDown: "↓" };

export const showShortcuts = (shortcuts: Line[]) => Object.assign(new Shortcuts(), { shortcuts }).show();

@customElement("cb-shortcuts")
class Shortcuts extends Modal {
  protected heading = "Keyboard shortcuts";
  shortcuts: Line[] = [];

  protected content() {
    return html`<dl class="small" tabindex="0">
      ${[...inComposer, ...this.shortcuts].map(
        ({ label, keys = "" }) =>
          html`<dt>${label}</dt><dd>${keys.split("+").map((key) => html`<kbd>${keyNames[key] ?? key}</kbd>`)}</dd>`,
      )}
    </dl>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      dl { display: grid; grid-template-columns: 1fr auto; align-items: center; gap: 10px 12px; margin: 0; }
      dd { display: flex; justify-content: end; gap: 4px; margin: 0; }
      kbd { min-width: 24px; padding: 1px 6px; border: 1px solid var(--line); border-radius: 6px; background: var(--page); font: inherit; font-size: 0.75rem; text-align: center; }
    `,
  ];
}
