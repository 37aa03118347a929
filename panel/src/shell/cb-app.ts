import { css, html, LitElement, nothing } from "lit";
import { customElement, query } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import "../chat/cb-chat.ts";
import type { ChatView } from "../chat/cb-chat.ts";
import { pair } from "../data/api.ts";
import { Admission } from "../home/admission.ts";
import { frame, throughIngress } from "../home/frame.ts";
import { homeMenu } from "../home/menu.ts";
import { followTheme } from "../home/theme.ts";
import { openPane, pane } from "../state/pane.ts";
import { chatInAddress, followHomeAssistant, pageInAddress, takePairingCode } from "../state/route.ts";
import { Store } from "../state/store.ts";
import { wearTheme } from "../state/themes.ts";
import { Action } from "../ui/action.ts";
import { attempt } from "../ui/command.ts";
import { isChord } from "../ui/keys.ts";
import { lazily } from "../ui/lazily.ts";
import { base, hero, spinner } from "../ui/styles.ts";
import "./cb-header.ts";
import "./cb-lazy.ts";
import "./cb-sidebar.ts";
import { shortcuts } from "./commands.ts";
import { pages, panes } from "./pages.ts";

/** There is room for one of the sidebar, the chat and a pane. */
const narrow = matchMedia("(max-width: 800px)");
/** There is room for two. */
const tight = matchMedia("(max-width: 1100px)");

const pairingPage = lazily(() => import("./cb-pairing.ts"));

/** The page: owns the store and the address, and lays out the sidebar beside the chat, or over it when narrow. */
@customElement("cb-app")
export class App extends LitElement {
  @query("dialog") private drawer!: HTMLDialogElement | null;
  @query("cb-chat") private chatView!: ChatView | null;
  private readonly store = new Store();
  /** The version that served this page. */
  private version?: string;
  private readonly pairing = new Action(this);
  private readonly admission = throughIngress ? new Admission(() => this.store.stream.drop()) : undefined;

  constructor() {
    super();
    const resume = () => !document.hidden && !this.pairing.busy && this.store.stream.connect();
    addEventListener("hashchange", () => this.follow());
    addEventListener("cb-pane", () => this.requestUpdate());
    addEventListener("online", resume);
    document.addEventListener("visibilitychange", resume);
    for (const width of [narrow, tight]) width.addEventListener("change", () => this.requestUpdate());
    addEventListener("keydown", (event) => this.shortcut(event));
    this.store.subscribe(this);
    followTheme();
    wearTheme();
    followHomeAssistant(() => this.requestUpdate());
    if (this.admission) this.store.stream.pairItself = this.admission.attempt;
    this.follow();
  }

  private follow() {
    const code = takePairingCode();
    if (narrow.matches && chatInAddress() !== this.store.chatId) openPane(); // it would cover the next chat
    this.store.open(chatInAddress());
    this.requestUpdate();
    if (code) this.pair(code);
    else this.store.stream.connect();
  }

  /** Connects whether or not the code worked: a used link is harmless in a browser that is paired already. */
  private async pair(code: string) {
    await this.pairing.run(() => this.admission?.enter(code) ?? pair(code));
    this.store.stream.connect();
  }

  /** Shortcuts rest while a dialog is open. */
  private shortcut(event: KeyboardEvent) {
    const { chatView } = this;
    if (!chatView || event.isComposing || event.composedPath().some((node) => node instanceof HTMLDialogElement))
      return;
    const hit = shortcuts(this.store, () => chatView.composer.focus()).find(({ keys = "" }) => isChord(event, keys));
    if (!hit) return;
    event.preventDefault();
    attempt(() => hit.run(""));
  }

  private closeDrawer(event: Event) {
    const path = event.composedPath();
    const leaves = (node: EventTarget) => node instanceof Element && node.matches("a, [data-closes-drawer]");
    if (path[0] === this.drawer || path.some(leaves)) this.drawer?.close();
  }

  override updated() {
    const { chat, requests } = this.store;
    const title = `${requests.length ? `(${requests.length}) ` : ""}${chat?.title ? `${chat.title} · ` : ""}Codex`;
    if (document.title !== title) document.title = title;
  }

  override render() {
    const { store } = this;
    const { about, account, health, list, requests, chat, chatId, inbox } = store;
    const { connection } = store.stream;
    const menu = frame.narrow ? homeMenu : nothing;
    if (connection === "unpaired") {
      return pairingPage(html`${menu}<cb-pairing
        .obstacle=${this.admission ? (this.admission.obstacle ?? "needs_code") : "needs_link"} .error=${this.pairing.error}
        @cb-pair=${(event: CustomEvent<string>) => this.pair(event.detail)}
      ></cb-pairing>`);
    }
    if (!about || !account || !health) {
      return html`${menu}<main class="hero">
        ${spinner}
        <h1 class="unseen">Codex</h1>
        <p class="muted" role="status">${connection === "lost" ? "Codex Bridge is not answering. Still trying…" : "Connecting…"}</p>
      </main>`;
    }
    this.version ??= about.version;
    const [pageName, place = ""] = pageInAddress();
    const page = pageName && pages[pageName];
    const beside = chat && !page && pane.name ? panes[pane.name] : undefined;
    const folded = (beside ? tight : narrow).matches;
    const sidebar = html`<cb-sidebar
      .about=${about} .account=${account} .health=${health} .list=${list} .requests=${requests} .chatId=${chatId}
      .store=${store} .page=${pageName} .inboxSize=${inbox.length}
    ></cb-sidebar>`;
    return html`
      ${folded ? html`<dialog aria-label="Menu" @click=${this.closeDrawer}>${sidebar}</dialog>` : sidebar}
      <main class="grow chat">
        <cb-header
          .chat=${chat} .page=${page?.title ?? ""} .pane=${pane.name} .isNew=${!chatId && !page} .homeMenu=${frame.narrow}
          .demo=${about.demo} .narrow=${folded} .asking=${narrow.matches && requests.some((request) => request.chatId === chatId)}
          .attention=${inbox.some(({ id }) => id !== chatId)} @cb-menu=${() => this.drawer?.showModal()}
        ></cb-header>
        <div role="status">
          ${connection === "lost" ? html`<p class="banner row small">${spinner}Connection lost. Reconnecting…</p>` : nothing}
          ${about.version === this.version ? nothing : html`<p class="banner row small">Codex Bridge has been updated.<button @click=${() => location.reload()}>Reload</button></p>`}
        </div>
        <div class="body grow">
          ${page ? keyed(page, html`<cb-lazy class="grow" .page=${page} .store=${store} .place=${place}></cb-lazy>`) : nothing}
          <cb-chat
            class="grow ${beside ? "crowded" : ""}" ?hidden=${page}
            .store=${store} .chatId=${chatId} .chat=${chat} .transcript=${store.reader.transcript} .found=${store.found} .problem=${store.problem}
            .account=${account} .health=${health} .requests=${requests} .demo=${about.demo}
          ></cb-chat>
          ${
            beside
              ? keyed(
                  beside,
                  html`<cb-lazy class="pane" role="region" aria-label=${beside.title} .page=${beside} .store=${store} .place=${pane.place}></cb-lazy>`,
                )
              : nothing
          }
        </div>
      </main>
    `;
  }

  static override styles = [
    base,
    hero,
    css`
      :host { position: fixed; inset: var(--safe-area); display: flex; color: var(--text); }
      .home { position: absolute; top: 10px; left: 8px; }
      .chat { display: flex; flex-direction: column; }
      .body { display: flex; min-height: 0; }
      cb-lazy { display: flex; flex-direction: column; min-width: 0; }
      .pane { flex: 0 0 min(50%, 760px); border-left: 1px solid var(--line); }
      @media (max-width: 800px) { .crowded { display: none; } .pane { flex: 1; border-left: 0; } }
      cb-sidebar { width: 272px; flex: none; border-right: 1px solid var(--line); }
      dialog {
        height: 100%; max-height: none; margin: 0; padding: var(--safe-area); padding-right: 0; border: 0;
        background: var(--page); color: inherit;
        animation: slide 0.16s ease-out;
      }
      dialog cb-sidebar { width: min(300px, 84vw); height: 100%; }
      dialog::backdrop { background: rgb(0 0 0 / 45%); }
      @keyframes slide { from { transform: translateX(-100%); } }
      .banner { justify-content: center; padding: 6px; background: color-mix(in srgb, var(--warn) 12%, transparent); }
    `,
  ];
}
