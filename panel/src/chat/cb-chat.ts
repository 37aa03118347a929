import {
  mdiChatQuestionOutline,
  mdiClose,
  mdiFlagOutline,
  mdiHomeOffOutline,
  mdiHomeOutline,
  mdiMapOutline,
  mdiSearchWeb,
  mdiTuneVariant,
  mdiWeb,
} from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { claudeTerms } from "../claude/terms.ts";
import { onTouchScreen } from "../ui/keys.ts";
import "../composer/cb-composer.ts";
import type { Composer } from "../composer/cb-composer.ts";
import "../composer/cb-context.ts";
import "../composer/cb-terms.ts";
import type { Terms } from "../composer/cb-terms.ts";
import { changeOfModel } from "../composer/choices.ts";
import * as api from "../data/api.ts";
import type { Account, Chat, Health, Problem, Request } from "../data/schema";
import { pageCommands } from "../shell/commands.ts";
import { Live } from "../state/live.ts";
import { chatHref, go, pageHref } from "../state/route.ts";
import type { Found, Store } from "../state/store.ts";
import type { Transcript } from "../state/transcript.ts";
import "../transcript/cb-transcript.ts";
import type { TranscriptView } from "../transcript/cb-transcript.ts";
import { Action } from "../ui/action.ts";
import type { Command } from "../ui/command.ts";
import { dropStyles, FileDrop } from "../ui/drop.ts";
import { listen } from "../ui/listen.ts";
import { base, hero, icon } from "../ui/styles.ts";
import { signIn } from "./cb-cards.ts";
import "./cb-welcome.ts";
import { site } from "../state/site.ts";
import { chatCommands } from "./commands.ts";
import { setGoal } from "./goals.ts";
import { lastStart, plainStart, type Settings, type Start, startWith } from "./start.ts";

/** The server's limit for one chat. */
const maxQueueLength = 8;

/** The open chat, or the new-chat screen, above the composer and whatever needs the user. */
@customElement("cb-chat")
export class ChatView extends LitElement {
  @property({ attribute: false }) store!: Store;
  @property() chatId = "";
  @property({ attribute: false }) chat?: Chat;
  @property({ attribute: false }) transcript?: Transcript;
  @property({ attribute: false }) found?: Found;
  @property({ attribute: false }) problem?: Problem;
  @property({ attribute: false }) account!: Account;
  @property({ attribute: false }) health!: Health;
  @property({ attribute: false }) requests: Request[] = [];
  @property({ type: Boolean }) demo = false;
  /** What the user has chosen on the new-chat screen, and what the last new chat handed on. */
  @state() private chosen: Partial<Start> = {};
  private handed = lastStart.get("");
  /** Changes of settings that show already, though the server has yet to confirm them. */
  @state() private unconfirmed: Partial<Settings> = {};
  @query("cb-composer") composer!: Composer;
  @query("cb-terms") private terms!: Terms | null;
  @query("cb-transcript") private transcriptView!: TranscriptView | null;

  private readonly drop = new FileDrop(this, (files) => this.composer.hidden || this.composer.uploads.add(files));
  private readonly saving = new Action(this);
  /** Changes of settings go in order, and before the message that follows them. */
  private saved = Promise.resolve();
  private unsaved = 0;
  private failures = 0;
  private startId = "";
  private readonly workspaces = new Live(this, "workspaces", api.listWorkspaces);

  constructor() {
    super();
    listen(this, window, "cb-start", (event) => this.restart({ workspace: (event as CustomEvent<string>).detail }));
  }

  /** What the chat will be made with, on its first message. */
  private get start(): Start {
    return startWith(this.chosen, this.handed, this.workspaces.value);
  }

  private get settings(): Settings | undefined {
    return this.chatId ? this.chat && { ...this.chat, ...this.unconfirmed } : this.start;
  }

  private restart(change: Partial<Start>) {
    this.chosen = { ...this.chosen, ...change };
    this.startId = api.newRequestId();
  }

  /** One provider's models mean nothing to the other. */
  private provide(provider: Start["provider"]) {
    const { model, effort, ...kept } = this.chosen;
    this.chosen = kept;
    this.restart({ provider });
  }

  private change(change: Partial<Settings>) {
    const { chatId } = this;
    if (!chatId) return this.restart(change);
    this.unconfirmed = { ...this.unconfirmed, ...change };
    this.unsaved++;
    this.saved = this.saved.then(async () => {
      await this.saving.run(() => api.updateChat(chatId, change));
      this.unsaved--;
      if (!this.saving.error) return;
      this.unconfirmed = {};
      this.failures++;
    });
  }

  /** Belongs to one chat, since a dialog that holds it can outlast a move to another. */
  private prepare = () => this.prepareChat("");

  private async prepareChat(chatId: string): Promise<string> {
    const { start, failures } = this;
    this.transcriptView?.showLatest();
    await this.saved;
    if (this.failures > failures) throw new Error("The chat's settings could not be changed, so nothing was sent.");
    if (chatId) return chatId;
    const { workspace, provider } = start;
    const chose = !provider && ("model" in this.chosen || "effort" in this.chosen);
    const { model, effort } = chose ? start : (this.handed ?? plainStart);
    if (!workspace) throw new Error("Give the new workspace a name first.");
    const wanted = provider ? { workspace, provider, model: start.model } : start;
    const { id } = await api.createChat({
      requestId: this.startId,
      ...wanted,
      ...(site.attached && { mode: undefined }),
    });
    lastStart.set("", { workspace, model, effort });
    this.composer.drafts.adopt(id);
    if (!this.chatId) {
      this.store.open(id);
      go(chatHref(id));
    }
    return id;
  }

  private readonly commands = (): { shaping: Command[]; others: Command[] } => {
    const { chat, settings = plainStart } = this;
    const others = [...(chat ? chatCommands(chat) : []), ...pageCommands(this.store)];
    if (settings.provider) return { shaping: [], others };
    const plan = (text: string) => {
      this.change({ plan: text !== "" || !settings.plan });
      this.composer.suggest(text);
    };
    const goal = (objective: string) => setGoal(this.prepare, objective, chat?.goal);
    const model = async (id: string) => {
      if (!id) return this.terms?.showOptions();
      if (/\s/.test(id)) throw new Error("/model takes a model's id, which has no spaces.");
      const { failures } = this;
      this.change(changeOfModel(this.account.models, id, settings));
      await this.saved;
      return this.failures === failures;
    };
    const { noHome } = settings;
    const home = {
      name: "house",
      label: noHome ? "Switch the home tools on" : "Switch the home tools off",
      icon: noHome ? mdiHomeOutline : mdiHomeOffOutline,
      run: () => this.change({ noHome: !noHome }),
    };
    const search = {
      name: "live",
      label: settings.liveSearch ? "Switch live web search off" : "Switch live web search on",
      icon: mdiSearchWeb,
      run: () => this.change({ liveSearch: !settings.liveSearch }),
    };
    return {
      shaping: [
        {
          name: "plan",
          label: settings.plan ? "Leave plan mode" : "Plan first",
          icon: mdiMapOutline,
          takesText: true,
          run: plan,
        },
        { name: "goal", label: "Set a goal", icon: mdiFlagOutline, takesText: true, run: goal },
        { name: "model", label: "Model, reasoning and speed", icon: mdiTuneVariant, takesText: true, run: model },
        ...(this.store.about?.homeTools ? [home] : []),
        ...(site.attached ? [] : [search]),
      ],
      others,
    };
  };

  /** Gets Codex started while the user types. Sending wakes it too, so a failure here costs nothing. */
  private wake() {
    if (this.health.codex === "asleep" && !this.settings?.provider) api.wake().catch(() => undefined);
  }

  override willUpdate(changed: PropertyValues<this>) {
    if (changed.has("chatId") || (changed.has("chat") && !this.unsaved)) this.unconfirmed = {};
    if (!changed.has("chatId")) return;
    const { chatId } = this;
    this.prepare = () => this.prepareChat(chatId);
    this.saving.error = "";
    this.chosen = {};
    this.handed = lastStart.get("");
    this.restart({});
    if (!chatId && this.hasUpdated) this.workspaces.refresh(); // folders are added by other means too
  }

  override updated(changed: PropertyValues<this>) {
    // Only "New chat" moves the focus: focus wakes Codex, which merely reading must not do.
    if (changed.get("chatId") && !this.chatId && !onTouchScreen()) this.composer.focus();
  }

  override render() {
    const { chatId, chat, account, settings, transcript } = this;
    const claude = settings?.provider === "claude";
    const signedOut = !claude && account.state !== "signedIn" && account.state !== "unknown";
    const homeTools = this.store.about?.homeTools;
    const last = transcript?.items.at(-1);
    const turn = chat?.state === "running" && last && last.kind !== "end" ? last.turn : "";
    const queue = transcript?.queue ?? [];
    const sendBlocked =
      signedOut || (!claude && !this.health.ready) || queue.length >= maxQueueLength || Boolean(queue[0]?.replaces);
    return html`
      ${this.body(signedOut)}
      <div class="dock" @cb-settings=${(event: CustomEvent<Partial<Settings>>) => this.change(event.detail)}>
        <cb-cards .chat=${chat} .queue=${transcript?.queue} .turn=${claude ? "" : turn} .requests=${this.requests} .account=${account}
          .health=${claude ? undefined : this.health} .signedOut=${signedOut} .error=${this.saving.error}></cb-cards>
        <cb-composer
          ?hidden=${chatId ? Boolean(this.problem) : signedOut} .chatId=${chatId} .workspace=${chat?.workspace ?? this.start.workspace}
          .busy=${chat !== undefined && chat.state !== "idle"} .sendBlocked=${sendBlocked}
          .claude=${claude} .canSteer=${!claude && chat?.state === "running"} .planning=${settings?.plan ?? false} .prepare=${this.prepare} .commands=${this.commands}
          @focusin=${this.wake}
        >
          ${settings?.plan ? this.chip(mdiMapOutline, site.attached ? "Plan mode" : "Plan mode: changes nothing", "Leave plan mode", { plan: false }) : nothing}
          ${settings?.noHome && homeTools ? this.chip(mdiHomeOffOutline, "Home tools off", "Switch the home tools on", { noHome: false }) : nothing}
          ${settings?.liveSearch ? this.chip(mdiSearchWeb, "Live web search", "Switch live web search off", { liveSearch: false }) : nothing}
          ${claude ? claudeTerms(settings.model, (model) => this.change({ model })) : nothing}
          ${claude ? nothing : this.network()}
          ${settings && !claude ? html`<cb-terms .settings=${settings} .account=${account} .error=${this.saving.error}></cb-terms>` : nothing}
          ${chat ? html`<cb-context .chat=${chat}></cb-context>` : nothing}
        </cb-composer>
      </div>
      ${this.drop.over && !this.composer.hidden ? html`<p class="drop">Drop images to add them to your message, or other files to put them in the workspace</p>` : nothing}
    `;
  }

  /** Says so if the next turn's commands will have the network. */
  private network() {
    const { settings } = this;
    const workspace = this.workspaces.value?.find(({ name }) => name === (this.chat ?? this.start).workspace);
    if (!workspace?.access?.network || settings?.mode === "observe" || settings?.plan || this.store.about?.attached)
      return nothing;
    return html`<a slot="above" class="button chip" href=${pageHref("workspaces")}>${icon(mdiWeb)}Commands can use the network</a>`;
  }

  /** Shows a setting that is out of the ordinary, and takes it back when pressed. */
  private chip(path: string, text: string, title: string, undo: Partial<Settings>) {
    return html`<button slot="above" class="chip" title=${title} @click=${() => this.change(undo)}>
      ${icon(path)}${text}${icon(mdiClose)}
    </button>`;
  }

  private body(signedOut: boolean) {
    const { chatId } = this;
    if (this.problem) {
      return html`<div class="hero">
        ${icon(mdiChatQuestionOutline)}
        <h2>This chat cannot be opened</h2>
        <p class="muted">${this.problem.message}</p>
        <a class="button" href=${chatHref("")}>Start a new chat</a>
      </div>`;
    }
    if (chatId) {
      const asking = this.requests.some((request) => request.chatId === chatId && !request.optional);
      return keyed(
        this.store.reader,
        html`<cb-transcript .reader=${this.store.reader} .transcript=${this.transcript} .found=${this.found} .asking=${asking}
          .signedIn=${!signedOut} .prepare=${this.prepare}></cb-transcript>`,
      );
    }
    const { provider = "" } = this.start;
    const { about } = this.store;
    const choice = about?.claude;
    if (signedOut) {
      return html`${signIn(html`<cb-sign-in .account=${this.account}></cb-sign-in>`)}
        ${choice ? html`<button class="quiet instead" @click=${() => this.provide("claude")}>Use Claude Code instead</button>` : nothing}`;
    }
    return html`<cb-welcome
      .workspace=${this.start.workspace} .existing=${this.workspaces.value?.map(({ name }) => name) ?? []}
      .provider=${choice ? provider : undefined} @cb-provider=${(event: CustomEvent<Start["provider"]>) => this.provide(event.detail)}
      .demo=${this.demo} .homeTools=${!provider && about?.homeTools === true && !this.start.noHome}
      @cb-pick=${(event: CustomEvent<string>) => this.restart({ workspace: event.detail })}
      @cb-suggest=${(event: CustomEvent<string>) => this.composer.suggest(event.detail)}
    >
      ${this.workspaces.alert}
      ${about?.addon && !about.homeTools ? html`<a slot="below" class="small" href=${pageHref("home")}>Let Codex see your home</a>` : nothing}
    </cb-welcome>`;
  }

  static override styles = [
    base,
    hero,
    dropStyles,
    css`
      :host { position: relative; display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .dock {
        display: flex; flex-direction: column; width: 100%; max-width: calc(var(--column) + 48px); max-height: 85%;
        margin: 0 auto; padding: 0 12px 16px;
      }
      .chip {
        min-height: 28px; margin: 6px 4px 0; padding: 0 8px 0 10px; border: 0; font-size: 0.8125rem;
        background: color-mix(in srgb, var(--accent) 12%, transparent);
      }
      .instead { align-self: center; margin-bottom: 24px; }
      .caveat { gap: 6px; margin: 8px 10px 0; font-size: 0.75rem; }
      .chip .icon, .caveat .icon { width: 15px; height: 15px; }
      @media (max-width: 480px) { .dock { padding: 0 8px 8px; } }
    `,
  ];
}
