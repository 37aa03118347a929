import { mdiClose, mdiDotsVertical, mdiFolderOutline, mdiForumOutline, mdiMenu, mdiSquareEditOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { chatCommands } from "../chat/commands.ts";
import type { Chat } from "../data/schema";
import { throughIngress } from "../home/frame.ts";
import { homeMenu } from "../home/menu.ts";
import { openPane } from "../state/pane.ts";
import { chatHref } from "../state/route.ts";
import { site } from "../state/site.ts";
import { menuButton } from "../ui/cb-menu.ts";
import type { Command } from "../ui/command.ts";
import { emit } from "../ui/events.ts";
import { base, icon } from "../ui/styles.ts";
import { type PaneName, panes } from "./pages.ts";

/** The bar above the chat. */
@customElement("cb-header")
export class Header extends LitElement {
  @property({ attribute: false }) chat?: Chat;
  /** The title of a page that is not a chat. */
  @property() page = "";
  @property() pane?: PaneName;
  @property({ type: Boolean }) isNew = false;
  @property({ type: Boolean }) demo = false;
  /** The sidebar is a drawer. */
  @property({ type: Boolean }) narrow = false;
  @property({ type: Boolean }) homeMenu = false;
  /** Another chat is in the inbox. */
  @property({ type: Boolean }) attention = false;
  /** The open chat waits for an answer, which an open pane would cover. */
  @property({ type: Boolean }) asking = false;

  override render() {
    const { chat, narrow, attention } = this;
    return html`
      ${this.homeMenu ? homeMenu : nothing}
      <button class="quiet round ${attention ? "attention" : ""}" ?hidden=${!narrow} aria-haspopup="dialog"
        aria-label=${attention ? "Chats: one needs you" : "Chats"} @click=${() => emit(this, "cb-menu")}>
        ${icon(throughIngress ? mdiForumOutline : mdiMenu)}
      </button>
      <div class="grow title">
        <h1 class="clip">${this.page || chat?.title || (chat || this.isNew ? "New chat" : "Chat")}</h1>
        ${chat ? html`<p class="row muted" title="Workspace">${icon(mdiFolderOutline)}<span class="clip">${chat.workspace}</span></p>` : nothing}
      </div>
      ${this.demo ? html`<span class="demo" title="Answers are scripted. Nothing is sent to OpenAI.">Demo</span>` : nothing}
      ${chat ? [this.toggle("files"), site.attached ? nothing : this.toggle("terminal")] : nothing}
      <a class="button quiet round" href=${chatHref("")} aria-label="New chat" title="New chat" ?hidden=${!narrow || this.isNew}>
        ${icon(mdiSquareEditOutline)}
      </a>
      ${chat ? menuButton("Chat actions", mdiDotsVertical, () => this.commands(chat)) : nothing}
    `;
  }

  /** A phone has no room for the terminal's button beside the title. */
  private commands(chat: Chat): Command[] {
    const { title, icon } = panes.terminal;
    const terminal = { name: "terminal", label: title, icon, run: () => openPane("terminal") };
    return [...(this.narrow && !site.attached ? [terminal] : []), ...chatCommands(chat)];
  }

  private toggle(name: PaneName) {
    const { title, icon: path } = panes[name];
    const open = this.pane === name;
    return html`<button class="quiet round ${name} ${open && this.asking ? "attention" : ""}" aria-label=${title} title=${title} aria-pressed=${open}
      @click=${() => openPane(open ? undefined : name)}>${icon(open && this.narrow ? mdiClose : path)}</button>`;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; align-items: center; gap: 4px; flex: none; height: 56px; padding: 0 8px; border-bottom: 1px solid var(--line); }
      .title { padding: 0 12px; }
      button:not([hidden]) + .title { padding-left: 2px; }
      h1 { font-size: 0.9375rem; font-weight: 500; line-height: 1.3; }
      h1:only-child { font-size: 1.25rem; font-weight: 400; }
      .title p { gap: 4px; font-size: 0.75rem; }
      .title .icon { width: 13px; height: 13px; }
      .demo {
        margin: 0 6px; padding: 2px 10px; border-radius: 12px; color: var(--warn); font-size: 0.75rem; font-weight: 500;
        background: color-mix(in srgb, var(--warn) 12%, transparent);
      }
      button.quiet[aria-pressed="true"] { background: var(--tint-strong); color: var(--text); }
      @media (max-width: 480px) { :host { gap: 0; } .title { padding-right: 4px; } .demo { margin: 0 2px; padding: 2px 6px; } }
      @media (max-width: 480px) { .terminal[aria-pressed="false"] { display: none; } }
      .attention { position: relative; }
      .attention::after {
        content: ""; position: absolute; top: 3px; right: 3px; width: 9px; height: 9px;
        border-radius: 50%; background: var(--warn);
      }
    `,
  ];
}
