import { mdiDownloadOutline, mdiFileOutline, mdiPencilOutline } from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { call, failedWith } from "../data/api.ts";
import * as files from "../data/files.ts";
import type { FileEntry, FileText } from "../data/schema";
import { moment, size } from "../text/format.ts";
import { reason } from "../ui/action.ts";
import "../ui/cb-markdown.ts";
import { attempt } from "../ui/command.ts";
import { base, hero, icon, loading } from "../ui/styles.ts";
import "./cb-editor.ts";
import "./cb-encoding.ts";
import { endingOf, folderOf, nameOf, resolve } from "./paths.ts";
import { unsaved } from "./unsaved.ts";

type Look = "image" | "pdf" | "markdown" | "table" | "plain";

/** HTML and SVG are plain: they are never drawn. */
function lookOf(path: string): Look {
  const ending = endingOf(path);
  if (/^(png|jpe?g|gif|webp|bmp|ico)$/.test(ending)) return "image";
  if (/^(md|markdown)$/.test(ending)) return "markdown";
  if (/^[ct]sv$/.test(ending)) return "table";
  return ending === "pdf" ? "pdf" : "plain";
}

/** One file: its preview, or the editor. */
@customElement("cb-file")
export class FileView extends LitElement {
  @property() workspace = "";
  @property() path = "";
  /** Missing once the file has gone. */
  @property({ attribute: false }) entry?: FileEntry;
  @property({ attribute: false }) open!: (path: string) => void;
  /** Which state of the file is shown, once its preview can be. */
  @state() private ready = "";
  @state() private content?: FileText;
  /** Why there is no preview. */
  @state() private obstacle = "";
  /** The file could not be decoded, so another encoding may help. */
  @state() private isUndecodable = false;
  /** The encoding that is being previewed, until it is stored for the workspace. */
  @state() private previewEncoding = "";
  private loadCount = 0;
  private wanted = "";

  private get key() {
    return `${this.workspace}/${this.path}`;
  }

  override willUpdate(changed: PropertyValues<this>) {
    const stamp = this.entry ? `${this.entry.modified} ${this.entry.size}` : "gone";
    if (changed.has("entry") && stamp !== this.wanted) this.load(stamp);
  }

  private async load(stamp: string) {
    this.wanted = stamp;
    const look = lookOf(this.path);
    const loadNumber = ++this.loadCount;
    let result = { content: undefined as FileText | undefined, obstacle: "", isUndecodable: false };
    try {
      if (look === "table") await import("./cb-table.ts");
      if (look === "pdf") await import("./cb-pdf.ts");
      else if (look !== "image") result.content = await files.readText(this.workspace, this.path, this.previewEncoding);
    } catch (error) {
      const unloaded = error instanceof TypeError;
      result = {
        content: undefined,
        obstacle: unloaded ? "The preview could not be loaded. Reload the page." : reason(error),
        isUndecodable: failedWith(error, "unknown_encoding") || failedWith(error, "not_text"),
      };
    }
    if (loadNumber === this.loadCount) Object.assign(this, result, { ready: stamp });
  }

  private readonly fail = (why: string) => {
    this.obstacle = why;
  };

  /** An image element is told nothing of why. */
  private async imageFailed({ target }: Event) {
    const failure = await call("GET", (target as HTMLImageElement).src).catch((error) => error);
    this.fail(failedWith(failure, "unreachable") ? "This image cannot be read." : reason(failure));
  }

  private readonly setPreviewEncoding = (encoding: string) => {
    this.previewEncoding = encoding;
    this.load(this.wanted);
  };

  /** Editing accepts the previewed encoding, so that the editor can read the file again after a conflict. */
  private edit({ text, version, encoding }: FileText) {
    attempt(async () => {
      if (this.previewEncoding) await files.changeWorkspace(this.workspace, { encoding });
      this.previewEncoding = "";
      unsaved.set(this.key, { text, was: text, version, encoding });
      this.requestUpdate();
    });
  }

  private readonly closeEditor = async () => {
    unsaved.delete(this.key);
    await this.load(this.wanted);
    this.requestUpdate();
    await this.updateComplete;
    this.renderRoot.querySelector("button")?.focus();
  };

  override render() {
    const { workspace, path, entry, content } = this;
    const editing = unsaved.get(this.key);
    if (editing) {
      return html`<cb-editor .workspace=${workspace} .path=${path} .editing=${editing} .close=${this.closeEditor}></cb-editor>`;
    }
    const facts = entry && [
      size(entry.size),
      moment(entry.modified),
      content?.encoding === "UTF-16" && content.encoding,
    ];
    return html`<div class="row top">
        <span class="grow clip muted">${facts?.filter(Boolean).join(" · ")}</span>
        ${content ? html`<button @click=${() => this.edit(content)}>${icon(mdiPencilOutline)}Edit</button>` : nothing}
      </div>
      ${this.renderEncodingPicker()}
      ${this.preview()}`;
  }

  private renderEncodingPicker() {
    const decodedAs = this.content?.encoding ?? "";
    const isLegacy = !["", "UTF-8", "UTF-16"].includes(decodedAs);
    if (!this.isUndecodable && !isLegacy && !this.previewEncoding) return nothing;
    return html`<cb-encoding .workspace=${this.workspace} .decodedAs=${decodedAs} .previewEncoding=${this.previewEncoding} .preview=${this.setPreviewEncoding}></cb-encoding>`;
  }

  private preview() {
    const { workspace, path, entry, content } = this;
    if (!this.ready) return loading;
    if (this.obstacle || !entry) {
      return html`<div class="hero">
        ${icon(mdiFileOutline)}
        <p class="muted" role="status">${this.obstacle}</p>
        <a class="button" href=${files.downloadUrl(workspace, path)} download ?hidden=${entry?.kind !== "file"}>${icon(mdiDownloadOutline)}Download</a>
      </div>`;
    }
    const text = content?.text ?? "";
    if (content && !text) return html`<p class="hero muted">This file is empty.</p>`;
    const framed = (shown: unknown) =>
      html`<div class="scroller" role="group" aria-label="Preview" tabindex="0">${shown}</div>`;
    const follow = (link: string) => this.open(resolve(folderOf(path), link));
    switch (lookOf(path)) {
      case "image":
        return framed(
          html`<img src=${files.pictureUrl(workspace, entry)} alt=${nameOf(path)} @error=${this.imageFailed} />`,
        );
      case "pdf":
        return html`<cb-pdf .url=${files.downloadUrl(workspace, path)} .bytes=${entry.size} .stamp=${this.ready} .fail=${this.fail}></cb-pdf>`;
      case "table":
        return html`<cb-table .fileKey=${this.key} .text=${text}></cb-table>`;
      case "markdown":
        return framed(html`<cb-markdown .text=${text} .openFile=${follow}></cb-markdown>`);
      case "plain":
        return framed(html`<pre class="plain">${text}</pre>`);
    }
  }

  static override styles = [
    base,
    hero,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .top { flex: none; height: 44px; padding: 0 12px 8px 20px; border-bottom: 1px solid var(--line); font-size: 0.8125rem; }
      .scroller { flex: 1; padding: 16px 20px 24px; overflow: auto; outline-offset: -2px; }
      pre { line-height: 1.55; tab-size: 4; }
      img { display: block; max-width: 100%; margin: auto; }
    `,
  ];
}
