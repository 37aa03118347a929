import { mdiConsoleLine } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import type { Chat, Terminal } from "../data/schema";
import { closeTerminal, listTerminals, openTerminal } from "../data/terminal.ts";
import { Live } from "../state/live.ts";
import { openPane } from "../state/pane.ts";
import { moment } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { base, hero, icon, spinner } from "../ui/styles.ts";
import { ScreenView } from "./cb-screen.ts";

/** Each chat's screen, kept while its pane is hidden so that it stays attached. */
const screens = new Map<string, ScreenView>();

function forget(chatId: string) {
  screens.get(chatId)?.dispose();
  screens.delete(chatId);
}

/** A chat's terminal, or why it has none. */
@customElement("cb-terminal")
export class TerminalPane extends LitElement {
  @property({ attribute: false }) chat!: Chat;
  /** The chats that the panel knows, to name the other terminals by. */
  @property({ attribute: false }) chats: Chat[] = [];
  /** Tells once whether the user has just asked for the pane. Moving from chat to chat starts no shell. */
  @property({ attribute: false }) asked = () => false;
  @state() private screen?: ScreenView;
  @query(".bar button:last-child") private lastButton!: HTMLElement | null;
  private readonly open = new Live(this, "terminals", listTerminals);
  private readonly action = new Action(this);

  override willUpdate() {
    if (this.hasUpdated) return;
    for (const [chatId, { link }] of screens) if (link?.ended) forget(chatId);
    this.screen = screens.get(this.chat.id);
  }

  override firstUpdated() {
    if (!this.asked() || this.obstacle) return;
    if (this.screen) this.screen.focus();
    else this.start();
  }

  private get obstacle(): string {
    if (this.chat.archived) return "An archived chat has no terminal. Restore the chat first.";
    return this.chat.mode === "observe"
      ? "A terminal can change files, and this chat is in Observe mode. Switch it to Edit or Full auto."
      : "";
  }

  private start() {
    this.action.run(async () => {
      // Near enough for the first prompt; the screen says what it has as soon as it is drawn.
      const size = { cols: Math.floor(this.clientWidth / 8), rows: Math.floor(this.clientHeight / 20) };
      const { id } = await openTerminal(this.chat.id, size);
      forget(this.chat.id);
      this.screen = Object.assign(new ScreenView(), { terminalId: id });
      screens.set(this.chat.id, this.screen);
    });
  }

  private close(id: string) {
    this.action.run(async () => {
      await closeTerminal(id);
      if (id !== this.screen?.terminalId) return;
      forget(this.chat.id);
      openPane();
    });
  }

  /** The page takes this key on to the message field, if that is in view. */
  private keydown({ key, shiftKey }: KeyboardEvent) {
    if (key === "Escape" && shiftKey) this.lastButton?.focus();
  }

  private other({ id, chatId, openedAt }: Terminal) {
    const title = this.chats.find((chat) => chat.id === chatId)?.title || "Untitled chat";
    return html`<li class="row">
      <span class="grow clip">${title} <span class="muted">since ${moment(openedAt)}</span></span>
      <button aria-label="Close the terminal of ${title}" @click=${() => this.close(id)}>Close</button>
    </li>`;
  }

  private welcome() {
    const { obstacle, action } = this;
    const all = this.open.value ?? [];
    const others = all.filter(({ chatId }) => chatId !== this.chat.id);
    return html`<div class="hero">
      ${icon(mdiConsoleLine)}
      <h2>Terminal</h2>
      <p class="muted">${obstacle || "A shell in this chat's workspace, confined as Codex's commands are. Codex does not see it."}</p>
      ${action.alert}
      ${
        obstacle
          ? nothing
          : html`<button class="primary" aria-disabled=${action.busy} @click=${this.start}>${others.length < all.length ? "Reattach" : "Open terminal"}</button>`
      }
      ${others.length ? html`<ul class="stack small" aria-label="Terminals of other chats">${others.map((other) => this.other(other))}</ul>` : nothing}
    </div>`;
  }

  private standing(screen: ScreenView) {
    const { link } = screen;
    if (link?.ended) return link.ended.message;
    if (!link?.connected) return html`${spinner}Connecting… Typing is not sent meanwhile.`;
    if (link.inputLost) return "The connection was lost, and some input may not have arrived.";
    return html`<span class="clip">${this.chat.workspace}</span><span class="hint">· Shift+Esc moves the focus out</span>`;
  }

  override render() {
    const { screen, action } = this;
    const ended = screen?.link?.ended;
    if (!screen || (ended && this.obstacle)) return this.welcome();
    return html`<div class="row bar small">
        <div class="row grow ${ended ? "" : "muted"}" role="status">${this.standing(screen)}</div>
        <button class="speak" @click=${() => screen.speak()}>Read output aloud</button>
        ${
          ended
            ? html`<button class="primary" aria-disabled=${action.busy} @click=${this.start}>${ended.code === "elsewhere" ? "Use it here" : "New terminal"}</button>`
            : html`<button aria-disabled=${action.busy} @click=${() => this.close(screen.terminalId)}>Close terminal</button>`
        }
      </div>
      ${action.alert}
      <div class="screen" @cb-link=${() => this.requestUpdate()} @keydown=${this.keydown}>${screen}</div>`;
  }

  static override styles = [
    base,
    hero,
    css`
      :host, .screen { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .bar { flex: none; min-height: 48px; padding: 6px 8px 6px 14px; }
      .bar button { min-height: 32px; }
      .hint { flex: none; }
      @media (any-pointer: coarse), (max-width: 600px) { .hint { display: none; } }
      .speak:not(:focus) { position: absolute; clip-path: inset(50%); }
      :host > cb-alert { margin: 0 8px 8px; }
      ul { width: 100%; padding: 0; gap: 6px; text-align: start; }
    `,
  ];
}
