import { css, html, LitElement, nothing } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { failedWith } from "../data/api.ts";
import * as files from "../data/files.ts";
import type { FileEdit } from "../data/schema";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { isChord, modifier, onTouchScreen } from "../ui/keys.ts";
import { base } from "../ui/styles.ts";
import { nameOf } from "./paths.ts";
import { type Editing, unsaved } from "./unsaved.ts";

/** Edits a text in place, and saves it unless the file has changed meanwhile. Then the user chooses. */
@customElement("cb-editor")
export class Editor extends LitElement {
  @property() workspace = "";
  @property() path = "";
  @property({ attribute: false }) editing!: Editing;
  @property({ attribute: false }) close!: () => void;
  @state() private conflict = false;
  @query("textarea") private field!: HTMLTextAreaElement;
  private readonly action = new Action(this);
  private saved = false;

  override firstUpdated() {
    this.field.value = this.editing.text;
    this.field.setSelectionRange(0, 0);
    if (!onTouchScreen()) this.field.focus();
  }

  private typed() {
    this.editing.text = this.field.value;
    this.storeEdit();
    this.requestUpdate();
  }

  private storeEdit() {
    const key = `${this.workspace}/${this.path}`;
    if (unsaved.get(key) === this.editing) unsaved.set(key, this.editing); // not after a discard during a save
  }

  private keydown(event: KeyboardEvent) {
    if (!isChord(event, "Mod+S")) return;
    event.preventDefault();
    this.save();
  }

  /** What is typed while the text is on its way stays unsaved. */
  private save(getBase = async (): Promise<Omit<FileEdit, "text">> => this.editing) {
    const { workspace, path, editing } = this;
    const { text } = editing;
    return this.action.run(async () => {
      try {
        const base = await getBase();
        const { version, encoding } = await files.saveText(workspace, path, {
          text,
          version: base.version,
          encoding: base.encoding,
        });
        Object.assign(editing, { was: text, version, encoding });
        this.storeEdit();
        this.saved = true;
        this.conflict = false;
      } catch (error) {
        if (!failedWith(error, "changed")) throw error;
        this.conflict = true;
      }
    });
  }

  private overwrite() {
    const { workspace, path } = this;
    this.save(async () => {
      await files.list(workspace, path, 0).catch(() => files.upload(workspace, path, new Blob()));
      return files.readText(workspace, path);
    });
  }

  /** The copy begins as the file's own bytes, so that saving over it keeps their encoding and line ends. */
  private keepBoth() {
    const { workspace, path, editing } = this;
    this.action.run(async () => {
      const stillText = await files.readText(workspace, path).catch(() => undefined);
      const bytes = stillText ? await (await fetch(files.downloadUrl(workspace, path))).blob() : new Blob();
      const copy = await files.upload(workspace, path, bytes, { existing: "keep" });
      const { version } = await files.readText(workspace, copy.path);
      await files.saveText(workspace, copy.path, { text: editing.text, version });
      this.close();
    });
  }

  private async leave() {
    const { text, was } = this.editing;
    const body = html`<p>What you changed in <b>${nameOf(this.path)}</b> has not been saved.</p>`;
    if (text === was || (await ask({ heading: "Discard your changes?", body, verb: "Discard", dangerous: true }))) {
      this.close();
    }
  }

  override render() {
    const changed = this.editing.text !== this.editing.was;
    return html`
      <div class="row top">
        <span class="grow clip muted" role="status">${changed ? "Not saved yet" : this.saved ? "Saved" : "No changes"}</span>
        <button @click=${this.leave}>${changed ? "Discard" : "Done"}</button>
        <button class="primary" title="Save (${modifier}+S)" aria-disabled=${!changed || this.action.busy} @click=${() => changed && this.save()}>Save</button>
      </div>
      ${this.action.alert}
      ${
        this.conflict
          ? html`<cb-alert>
              This file has changed since you opened it, so your text was not saved.
              <span class="row wrap choices">
                <button @click=${this.keepBoth}>Save mine as a copy</button>
                <button @click=${this.overwrite}>Replace it with mine</button>
              </span>
            </cb-alert>`
          : nothing
      }
      <textarea aria-label="Text of ${nameOf(this.path)}" spellcheck="false" autocapitalize="off" autocorrect="off" @input=${this.typed} @keydown=${this.keydown}></textarea>
    `;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .top { flex: none; height: 44px; padding: 0 12px 8px 20px; border-bottom: 1px solid var(--line); font-size: 0.8125rem; }
      cb-alert { margin: 10px 16px; }
      .choices { margin-top: 8px; }
      .choices button { background: var(--card); }
      textarea {
        flex: 1; padding: 16px 20px 24px; border: 0; border-radius: 0; resize: none; tab-size: 4;
        font: 0.8125rem / 1.55 var(--mono);
      }
      textarea:focus-visible { outline: 0; background: var(--page); }
      @media (pointer: coarse) { textarea { font-size: 1rem; } } /* or iOS zooms in */
    `,
  ];
}
