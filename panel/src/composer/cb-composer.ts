import { mdiArrowUp, mdiImagePlusOutline, mdiPaperclip, mdiPlus, mdiStop } from "@mdi/js";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import * as api from "../data/api.ts";
import { Action, alertOf } from "../ui/action.ts";
import "../ui/cb-images.ts";
import { menuButton } from "../ui/cb-menu.ts";
import { attempt, type Command } from "../ui/command.ts";
import { pickedIn } from "../ui/drop.ts";
import { isEnter, isSubmitKey, modifier, onTouchScreen } from "../ui/keys.ts";
import { listen } from "../ui/listen.ts";
import { base, icon, spinner } from "../ui/styles.ts";
import { Drafts } from "./drafts.ts";
import type { Mention } from "./mentions.ts";
import { invocation, suggestions } from "./slash.ts";
import { composerStyles } from "./styles.ts";
import { imageTypes, Uploads } from "./uploads.ts";

/** Where a message is written. It leaves the draft only once the server has accepted it. */
@customElement("cb-composer")
export class Composer extends LitElement {
  @property() chatId = "";
  @property() workspace = "";
  /** A turn is under way or waits to start, so a message would queue. */
  @property({ type: Boolean }) busy = false;
  @property({ type: Boolean }) canSteer = false;
  /** The chat is Claude Code's, which has none of Codex's skills, plans or goals. */
  @property({ type: Boolean }) claude = false;
  @property({ type: Boolean }) planning = false;
  /** The server would refuse a message now. When that ends, its refusal is no longer shown. */
  @property({ type: Boolean }) sendBlocked = false;
  /** Resolves to the chat to send to, once it exists and has its settings. */
  @property({ attribute: false }) prepare!: () => Promise<string>;
  /** What a slash offers. Those that shape the next message are in the menu too. */
  @property({ attribute: false }) commands!: () => { shaping: Command[]; others: Command[] };
  /** The marked suggestion, or -1 once the list has been dismissed. */
  @state() private marked = 0;
  /** What is offered for the word before the caret, if that begins with @ or $. */
  @state() private mentions: Mention[] = [];
  @query("textarea") private field!: HTMLTextAreaElement;
  @query("input[accept]") private imagePicker!: HTMLInputElement;
  @query("input:not([accept])") private filePicker!: HTMLInputElement;

  readonly drafts = new Drafts(() => this.requestUpdate());
  readonly uploads = new Uploads(this, this.drafts);
  private readonly sending = new Action(this);
  private readonly stopping = new Action(this);
  private wasBlocked = false;

  constructor() {
    super();
    listen(this, document, "visibilitychange", () => (document.hidden ? this.drafts.flush() : this.pull()));
    listen(this, window, "focus", () => this.pull());
    listen(this, window, "storage", () => this.requestUpdate());
    // Not at once, since the focus may be on its way to Send.
    this.addEventListener("focusout", () => this.drafts.flush(500));
  }

  override focus() {
    this.field.focus();
  }

  /** Adds text to the draft, to be edited or sent. */
  suggest(text: string) {
    this.write([this.draft.text, text].filter(Boolean).join("\n"));
    this.focus();
  }

  private get draft() {
    return this.drafts.get(this.chatId);
  }

  private pull() {
    this.drafts.pull(this.chatId);
  }

  private write(text: string) {
    this.drafts.write(this.chatId, { text });
    this.marked = 0;
    this.sending.error = this.uploads.error = "";
    if (!text) this.mentions = [];
  }

  private get word(): string {
    const { value, selectionStart: caret } = this.field;
    return /(?<=^|[\s(])[@$]\S*$/.exec(value.slice(Math.max(0, caret - 200), caret))?.[0] ?? "";
  }

  private async typed() {
    this.write(this.field.value);
    const { word, workspace } = this;
    const wanted = () => word === this.word;
    const lookUp =
      word && !(this.claude && word.startsWith("$")) ? await import("./mentions.ts").catch(() => undefined) : undefined;
    const found = (await lookUp?.mentions(workspace, word, wanted)) ?? [];
    if (wanted()) this.mentions = found;
  }

  private mention({ text }: Mention) {
    const { field, word } = this;
    if (word) field.setRangeText(`${text} `, field.selectionStart - word.length, field.selectionStart, "end");
    this.mentions = [];
    this.write(field.value);
  }

  private menu(): Command[] {
    return [
      { name: "image", label: "Add images", icon: mdiImagePlusOutline, run: () => this.imagePicker.click() },
      { name: "upload", label: "Add files to the workspace", icon: mdiPaperclip, run: () => this.filePicker.click() },
      ...this.commands().shaping,
    ];
  }

  private allCommands(): Command[] {
    return this.draft.text.startsWith("/") ? [...this.menu(), ...this.commands().others] : [];
  }

  private get offered(): (Command | Mention)[] {
    if (this.marked < 0) return [];
    return this.mentions.length && this.word ? this.mentions : suggestions(this.draft.text, this.allCommands());
  }

  private take(offer: Command | Mention) {
    return "run" in offer ? this.run(offer) : this.mention(offer);
  }

  private keydown(event: KeyboardEvent) {
    const { offered } = this;
    const step = event.altKey ? undefined : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const marked = offered[this.marked];
    const completes = event.key === "Tab" && !event.shiftKey;
    const chord = event.ctrlKey || event.metaKey;
    const sends = marked ? isEnter(event) : isSubmitKey(event);
    if (marked && "text" in marked && (completes || isEnter(event))) this.mention(marked);
    else if (sends) this.submit(chord);
    else if (!offered.length || event.isComposing) return;
    else if (step) this.marked = (this.marked + step + offered.length) % offered.length;
    else if (completes) this.write(`/${marked?.name} `);
    else if (event.key === "Escape") this.marked = -1;
    else return;
    event.preventDefault();
  }

  /** Spreadsheets put a picture of the cells beside their text. The text is what was meant. */
  private paste(event: ClipboardEvent) {
    const data = event.clipboardData;
    if (!data?.files.length || (data.types.includes("text/plain") && data.types.includes("text/html"))) return;
    event.preventDefault();
    this.uploads.add(pickedIn(data));
  }

  private picked({ target }: Event) {
    const picker = target as HTMLInputElement;
    this.uploads[picker.accept ? "addImages" : "addFiles"]([...(picker.files ?? [])]);
    picker.value = "";
  }

  private submit(steer: boolean) {
    const { text, images, requestId } = this.draft;
    const marked = this.offered[this.marked];
    const typed = marked && "run" in marked ? { command: marked, argument: "" } : invocation(text, this.allCommands());
    if (typed) return this.run(typed.command, typed.argument);
    if (!text.trim() && !images.length) return;
    this.sending.run(async () => {
      if (this.uploads.pending) throw new Error("An image is still on its way. Send again in a moment.");
      if (this.uploads.batches.size) throw new Error("A file is still on its way. Send again in a moment.");
      steer &&= this.canSteer;
      const chatId = await this.prepare();
      await api.send(chatId, { requestId, text, images, steer });
      this.drafts.remove(chatId, { text, images });
    });
  }

  /** Puts the text back in its chat's draft if the command fails, or is called off with an argument. */
  private async run(command: Command, argument = "") {
    const { chatId } = this;
    const { text } = this.draft;
    this.write("");
    let cancelled = false;
    const succeeded = await attempt(async () => {
      cancelled = (await command.run(argument)) === false;
    });
    if (succeeded && !(cancelled && argument)) return;
    this.drafts.write(chatId, { text: [text, this.drafts.get(chatId).text].filter(Boolean).join("\n") });
    if (succeeded && chatId === this.chatId) this.focus();
  }

  private stop() {
    this.stopping.run(() => api.stop(this.chatId));
    this.keepFocus();
  }

  /** For a button that is about to go. On a touch screen this would raise the keyboard. */
  private keepFocus() {
    if (!onTouchScreen()) this.focus();
  }

  override willUpdate(changed: PropertyValues<this>) {
    if (changed.has("chatId") || changed.has("busy")) this.stopping.error = "";
    const isBlocked = this.sendBlocked || this.uploads.pending > 0 || this.uploads.batches.size > 0;
    if (this.wasBlocked && !isBlocked) this.sending.error = "";
    this.wasBlocked = isBlocked;
    if (!changed.has("chatId")) return;
    this.sending.error = this.uploads.error = "";
    this.mentions = [];
    this.pull();
  }

  override updated(changed: PropertyValues) {
    if (changed.has("marked"))
      this.renderRoot.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  override render() {
    const { offered, busy } = this;
    const { text, images } = this.draft;
    const empty = !text.trim() && !images.length;
    const choosing = busy && !empty && !offered.length;
    const { claude } = this;
    const idleHint = this.planning
      ? "Describe what to plan"
      : `Ask ${claude ? "Claude" : "Codex"}, / for commands, @ for files`;
    const busyHint = claude ? "Queue a follow-up" : "Steer, or queue a follow-up";
    return html`
      ${this.sending.alert}${this.stopping.alert}
      ${alertOf(this.uploads.error)}
      ${offered.length ? this.list(offered) : nothing}
      <div class="box">
        <slot name="above"></slot>
        ${images.length || this.uploads.pending ? this.attachments(images) : nothing}
        ${[...this.uploads.batches].map((batch) => batch.progress)}
        <div class="field" data-text=${text.slice(0, 4000)}>
          <textarea rows="1" aria-label="Message" placeholder=${busy ? busyHint : idleHint}
            aria-autocomplete="list" aria-controls=${offered.length ? "commands" : nothing}
            aria-activedescendant=${offered[this.marked] ? `offer-${this.marked}` : nothing} .value=${live(text)}
            @input=${this.typed} @keydown=${this.keydown} @paste=${this.paste}></textarea>
        </div>
        <div class="row bar ${choosing ? "choosing" : ""}">
          ${menuButton(claude ? "Add files" : "Add files, plan or set a goal", mdiPlus, () => this.menu())}
          <span class="row grow"><slot class="row grow"></slot></span>
          <button class="round" aria-label="Stop" title="Stop" ?hidden=${!busy} @click=${this.stop}>${icon(mdiStop)}</button>
          ${choosing ? this.choice() : nothing}
          <button class="round primary" aria-label="Send" title="Send" ?hidden=${busy}
            aria-disabled=${empty || this.sending.busy} @click=${() => this.submit(false)}>${icon(mdiArrowUp)}</button>
        </div>
      </div>
      <input type="file" multiple hidden accept=${imageTypes.join()} @change=${this.picked} />
      <input type="file" multiple hidden @change=${this.picked} />
    `;
  }

  private choice() {
    const send = (steer: boolean) => () => {
      this.submit(steer);
      this.keepFocus();
    };
    return html`
      <button title="Tell Codex now, in this turn (${modifier}+Enter)" ?hidden=${!this.canSteer} @click=${send(true)}>Steer</button>
      <button class="primary" title="Send when this turn has ended (Enter)" @click=${send(false)}>Queue</button>
    `;
  }

  private attachments(images: string[]) {
    const remove = ({ detail }: CustomEvent<string>) => {
      this.drafts.write(this.chatId, { images: images.filter((image) => image !== detail) });
      this.keepFocus();
    };
    return html`<div class="row attachments">
      <cb-images removable .images=${images} @cb-remove=${remove}></cb-images>
      ${this.uploads.pending ? html`<span class="row muted small" role="status">${spinner}Adding…</span>` : nothing}
    </div>`;
  }

  private list(offered: (Command | Mention)[]) {
    return html`<div id="commands" class="card" role="listbox" tabindex="0" aria-label=${offered === this.mentions ? "Suggestions" : "Commands"} @mousedown=${(event: Event) => event.preventDefault()}>
      ${offered.map(
        (offer, index) =>
          html`<div id="offer-${index}" class="row small" role="option" aria-selected=${index === this.marked} @click=${() => this.take(offer)}>
            ${icon(offer.icon)}<code class="clip">${"run" in offer ? "/" : ""}${offer.name}</code><span class="clip muted">${offer.label}</span>
          </div>`,
      )}
    </div>`;
  }

  static override styles = [base, composerStyles];
}
