import {
  mdiArrowLeft,
  mdiDotsVertical,
  mdiFilePlusOutline,
  mdiFolderPlusOutline,
  mdiFolderUploadOutline,
  mdiPlus,
  mdiUploadOutline,
} from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import * as files from "../data/files.ts";
import type { FileListing } from "../data/schema";
import { Live } from "../state/live.ts";
import { alertOf, reason } from "../ui/action.ts";
import { menuButton } from "../ui/cb-menu.ts";
import type { Command } from "../ui/command.ts";
import { dropStyles, FileDrop, type Picked, pickedIn } from "../ui/drop.ts";
import { listen } from "../ui/listen.ts";
import { base, icon, loading } from "../ui/styles.ts";
import { askAboutName, create, entryCommands } from "./actions.ts";
import { Batch, pick } from "./batch.ts";
import "./cb-file.ts";
import "./cb-folder.ts";
import { folderOf, nameOf } from "./paths.ts";
import { unsaved } from "./unsaved.ts";

const firstEntries = 200;

/** Uploads go on while the browser is closed, and show again when it opens. */
const uploads = { batches: new Set<Batch>(), failure: "", events: new EventTarget() };
const uploadsChanged = () => uploads.events.dispatchEvent(new Event("change"));
addEventListener("beforeunload", (event) => uploads.batches.size && event.preventDefault());

/** The browser of one workspace: the folder or file at `path`, under a bar that says where that is. */
@customElement("cb-files")
export class Files extends LitElement {
  @property() workspace = "";
  @property() path = ".";
  /** Asks the owner to show another path. */
  @property({ attribute: false }) open!: (path: string) => void;
  /** Changes whenever files may have changed unannounced, as they do in a turn. */
  @property() pulse = "";
  @query("nav") private crumbs!: HTMLElement;

  private limit = firstEntries;
  /** The focus was here when the path changed, on something that has gone with it. */
  private refocus = false;
  private readonly drop = new FileDrop(this, (picked) => this.upload(picked));
  private readonly found = new Live(
    this,
    "files",
    async (): Promise<{ path: string; listing?: FileListing; failure?: string }> => {
      const { workspace, path, limit } = this;
      return files.list(workspace, path, limit).then(
        (listing) => ({ path, listing }),
        (error) => ({ path, failure: reason(error) }),
      );
    },
  );

  constructor() {
    super();
    listen(this, uploads.events, "change", () => this.requestUpdate());
    listen(this, window, "focus", () => this.found.refresh());
    // Outside a text field, browsers differ in where they send a paste.
    listen(this, document, "paste", (event) => {
      const picked = pickedIn((event as ClipboardEvent).clipboardData);
      if (!picked.length || event.composedPath()[0] instanceof HTMLTextAreaElement) return;
      event.preventDefault();
      this.upload(picked);
    });
  }

  private get shown() {
    return this.found.value?.path === this.path ? this.found.value : undefined;
  }

  /** Where new things go. */
  private get folder(): string {
    return this.shown?.listing?.kind === "folder" ? this.path : folderOf(this.path);
  }

  private async upload(picked: Picked[]) {
    const batch = new Batch(this.workspace, this.folder, askAboutName, uploadsChanged);
    uploads.failure = "";
    uploads.batches.add(batch);
    uploadsChanged();
    await batch.run(picked);
    uploads.batches.delete(batch);
    uploads.failure ||= batch.failure;
    uploadsChanged();
  }

  private readonly additions = (): Command[] => {
    const { workspace, folder, open } = this;
    const take = (picked: File[]) => this.upload(picked);
    const edit = async (path: string) => {
      unsaved.set(`${workspace}/${path}`, {
        text: "",
        was: "",
        version: (await files.readText(workspace, path)).version,
      });
      open(path);
    };
    return [
      { name: "upload", label: "Upload files", icon: mdiUploadOutline, run: () => pick("files", take) },
      { name: "upload", label: "Upload a folder", icon: mdiFolderUploadOutline, run: () => pick("folder", take) },
      { name: "file", label: "New file", icon: mdiFilePlusOutline, run: () => create("file", workspace, folder, edit) },
      {
        name: "folder",
        label: "New folder",
        icon: mdiFolderPlusOutline,
        run: () => create("folder", workspace, folder, open),
      },
    ];
  };

  private readonly more = () => {
    this.limit *= 2;
    return this.found.refresh();
  };

  override willUpdate(changed: PropertyValues<this>) {
    if (!this.hasUpdated) return;
    if (changed.has("path")) {
      this.limit = firstEntries;
      this.refocus = this.matches(":focus-within");
      uploads.failure = "";
    }
    if (changed.has("path") || changed.has("pulse")) this.found.refresh();
  }

  override updated(changed: PropertyValues<this>) {
    if (changed.has("path")) this.crumbs.scrollLeft = this.crumbs.scrollWidth;
    if (this.refocus) this.renderRoot.querySelector<HTMLElement>(".body")?.focus();
    this.refocus = false;
  }

  override render() {
    const { workspace, path, open } = this;
    const listing = this.shown?.listing;
    const parts = path === "." ? [] : path.split("/");
    const trail = [".", ...parts.map((_, n) => parts.slice(0, n + 1).join("/"))];
    return html`
      <div class="row bar">
        <button class="quiet round" aria-label="Up one folder" title="Up one folder" ?hidden=${path === "."}
          @click=${() => open(folderOf(path))}>${icon(mdiArrowLeft)}</button>
        <nav class="row grow" aria-label="Path">
          ${trail.map(
            (step, n) =>
              html`${n ? html`<span class="muted" aria-hidden="true">/</span>` : nothing}
                <button class="quiet" aria-current=${step === path ? "location" : nothing} @click=${() => open(step)}>
                  <span class="clip">${n ? nameOf(step) : workspace}</span>
                </button>`,
          )}
        </nav>
        ${listing?.kind === "folder" ? menuButton("Upload or create", mdiPlus, this.additions) : nothing}
        ${listing ? menuButton(`Actions for this ${listing.kind === "folder" ? "folder" : "file"}`, mdiDotsVertical, () => entryCommands(workspace, listing, open)) : nothing}
      </div>
      <div class="notes">
        ${[...uploads.batches].map((batch) => batch.progress)}
        ${alertOf(uploads.failure)}
      </div>
      <div class="body grow" tabindex="-1">${keyed(path, this.body())}</div>
      ${this.drop.over ? html`<p class="drop">Drop to upload to ${this.folder === "." ? workspace : nameOf(this.folder)}</p>` : nothing}
    `;
  }

  private body() {
    const { workspace, path, open, shown } = this;
    if (!shown) return loading;
    const { listing, failure } = shown;
    if (listing?.kind === "folder") {
      return html`<cb-folder .workspace=${workspace} .listing=${listing} .open=${open} .more=${this.more} .additions=${this.additions}></cb-folder>`;
    }
    // An edit stays within reach even if its file has gone.
    return listing || unsaved.get(`${workspace}/${path}`)
      ? html`<cb-file .workspace=${workspace} .path=${path} .entry=${listing} .open=${open}></cb-file>`
      : html`<cb-alert>${failure}</cb-alert>`;
  }

  static override styles = [
    base,
    dropStyles,
    css`
      :host { position: relative; display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .bar { flex: none; gap: 0; height: 48px; padding: 0 8px; }
      nav { gap: 0; height: 100%; padding: 0 4px; overflow-x: auto; scrollbar-width: none; }
      nav button { max-width: min(16rem, 100%); min-height: 32px; padding: 0 8px; border-radius: 8px; font-weight: 400; }
      nav button.quiet[aria-current] { color: var(--text); font-weight: 500; }
      .upload { padding: 0 8px 10px 20px; }
      .upload progress { width: calc(100% - 12px); }
      cb-alert { margin: 0 16px 10px; }
      .body { display: flex; flex-direction: column; min-height: 0; outline: 0; }
    `,
  ];
}
