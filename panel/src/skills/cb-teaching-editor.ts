import { css, html, nothing } from "lit";
import { customElement, query, state } from "lit/decorators.js";
import { failedWith } from "../data/api.ts";
import { Saved } from "../data/saved.ts";
import type { FileEdit } from "../data/schema";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { isChord } from "../ui/keys.ts";
import { listen } from "../ui/listen.ts";
import { Modal } from "../ui/modal.ts";

/** Unsaved text, with the values of the named fields. */
interface Draft extends FileEdit {
  fields: Record<string, string>;
}

const drafts = new Saved<Draft>("teaching-draft", 30);

export interface Teaching {
  /** Identifies what is edited, so that its unsaved text is offered again after a reload. */
  draftKey: string;
  heading: string;
  label: string;
  placeholder?: string;
  /** Text and named fields, above the editor. */
  intro?: unknown;
  /** Gives the text as it is now. */
  read(): Promise<FileEdit>;
  save(edit: FileEdit, field: (name: string) => string): Promise<unknown>;
}

export async function edit(teaching: Teaching) {
  const opened = await teaching.read();
  await Object.assign(new Editor(), { teaching, opened }).show();
}

/** Edits a skill or instructions. Neither what was typed nor a change made meanwhile is lost without a question. */
@customElement("cb-teaching-editor")
class Editor extends Modal {
  teaching!: Teaching;
  opened!: FileEdit;
  protected override light = false;
  @state() private theirs?: FileEdit;
  @query("form") private form!: HTMLFormElement;
  @query("textarea") private field!: HTMLTextAreaElement;
  private readonly action = new Action(this);
  private unsaved = false;
  @state() private isRestored = false;

  constructor() {
    super();
    listen(this, window, "beforeunload", (event) => drafts.hasUnstoredValues() && event.preventDefault());
  }

  protected get heading() {
    return this.teaching.heading;
  }

  override firstUpdated() {
    this.field.value = this.opened.text;
    this.restoreDraft();
    this.field.setSelectionRange(0, 0);
    super.firstUpdated();
    this.form.querySelector<HTMLElement>("input, textarea")?.focus();
  }

  /** The draft keeps its own version, so that saving it over a newer text is a conflict. */
  private restoreDraft() {
    const draft = drafts.get(this.teaching.draftKey);
    if (!draft) return;
    this.field.value = draft.text;
    for (const input of this.form.querySelectorAll("input")) input.value = draft.fields[input.name] ?? input.value;
    this.opened = { text: draft.text, version: draft.version };
    this.unsaved = true;
    this.isRestored = true;
  }

  protected override async closed() {
    if (!this.unsaved) return super.closed();
    this.dialog.showModal();
    const body = html`<p>What you have typed has not been saved.</p>`;
    this.unsaved = !(await ask({ heading: "Discard your changes?", body, verb: "Discard", dangerous: true }));
    if (!this.unsaved) this.dropDraftAndClose();
  }

  private dropDraftAndClose() {
    drafts.set(this.teaching.draftKey, undefined);
    this.unsaved = false;
    this.close();
  }

  private typed() {
    this.unsaved = true;
    const fields = Object.fromEntries([...this.form.querySelectorAll("input")].map(({ name, value }) => [name, value]));
    drafts.set(this.teaching.draftKey, { text: this.field.value, version: this.opened.version, fields });
  }

  private keydown(event: KeyboardEvent) {
    if (!isChord(event, "Mod+S")) return;
    event.preventDefault();
    if (!this.theirs) this.form.requestSubmit();
  }

  private submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = new FormData(this.form);
    const { version } = this.theirs ?? this.opened;
    this.action.run(async () => {
      try {
        await this.teaching.save({ text: this.field.value, version }, (name) => String(fields.get(name) ?? ""));
        this.dropDraftAndClose();
      } catch (error) {
        if (!failedWith(error, "changed")) throw error;
        this.theirs = await this.teaching.read();
      }
    });
  }

  protected content() {
    const { intro, label, placeholder = "" } = this.teaching;
    return html`<form class="stack small" @submit=${this.submit} @input=${this.typed} @keydown=${this.keydown}>
      ${this.isRestored ? html`<p class="muted" role="status">This is the text that you had not saved yet.</p>` : nothing}
      ${intro}
      <label class="text">${label}<textarea placeholder=${placeholder} autocapitalize="off" spellcheck="false"></textarea></label>
      ${
        this.theirs
          ? html`<cb-alert>
              It has changed since you opened it, so your text was not saved.
              <details><summary>What it says now</summary><pre class="plain" tabindex="0">${this.theirs.text}</pre></details>
            </cb-alert>`
          : nothing
      }
      ${this.footer(this.theirs ? "Replace it with mine" : "Save", this.action)}
    </form>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      dialog { width: 46rem; height: 40rem; }
      .body, .body > form, .text, textarea { flex: 1; }
      .text { display: flex; flex-direction: column; gap: 4px; }
      textarea { min-height: 8rem; resize: none; font: 0.8125rem / 1.55 var(--mono); tab-size: 4; }
      @media (pointer: coarse) { textarea { font-size: 1rem; } } /* or iOS zooms in */
      summary { margin-top: 6px; }
      pre { max-height: 8rem; margin-top: 6px; overflow-y: auto; }
    `,
  ];
}
