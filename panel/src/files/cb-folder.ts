import {
  mdiFileOutline,
  mdiFileQuestionOutline,
  mdiFolderOpenOutline,
  mdiFolderOutline,
  mdiLinkVariant,
} from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { search } from "../data/files.ts";
import type { FileEntry, FileKind, FileListing } from "../data/schema";
import { Live } from "../state/live.ts";
import { moment, revealed, size } from "../text/format.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import "../ui/cb-more.ts";
import { type Command, perform } from "../ui/command.ts";
import { base, hero, icon } from "../ui/styles.ts";
import { entryCommands } from "./actions.ts";
import { nameOf } from "./paths.ts";
import { unsaved } from "./unsaved.ts";

const icons: Record<FileKind, string> = {
  folder: mdiFolderOutline,
  file: mdiFileOutline,
  link: mdiLinkVariant,
  special: mdiFileQuestionOutline,
  garbled: mdiFileQuestionOutline,
};
const remarks: Partial<Record<FileKind, string>> = {
  link: "Link",
  special: "Pipe or device",
  garbled: "Name is not UTF-8",
};

/** A folder's entries, or what a search of the whole workspace finds. */
@customElement("cb-folder")
export class FolderView extends LitElement {
  @property() workspace = "";
  @property({ attribute: false }) listing!: FileListing;
  @property({ attribute: false }) open!: (path: string) => void;
  @property({ attribute: false }) more!: () => Promise<void>;
  @property({ attribute: false }) additions!: () => Command[];
  @state() private query = "";
  private readonly hits = new Live(this, "files", async () =>
    this.query ? search(this.workspace, this.query) : undefined,
  );

  private typed(event: InputEvent) {
    this.query = (event.target as HTMLInputElement).value.trim();
  }

  override willUpdate(changed: PropertyValues) {
    if (changed.has("query")) this.hits.refresh();
  }

  override render() {
    const { entries, total } = this.listing;
    if (!total) return this.empty();
    const found = this.query ? this.hits.value : undefined;
    return html`
      <input type="search" aria-label="Find files in this workspace" placeholder="Find files" autocapitalize="off" spellcheck="false" @input=${this.typed} />
      ${this.hits.alert}
      <div class="scroller">
        <ul aria-label=${found ? "Found files" : "Files"}>
          ${repeat(
            found ?? entries,
            ({ path }) => path,
            (entry) => this.row(entry, found ? entry.path : nameOf(entry.path)),
          )}
        </ul>
        <p class="muted small" role="status">${found?.length === 0 ? "No file's path holds those words." : nothing}</p>
        ${!found && entries.length < total ? html`<cb-more early="above" .load=${this.more}>Show more of ${total.toLocaleString()}</cb-more>` : nothing}
      </div>
    `;
  }

  private row(entry: FileEntry, name: string) {
    const { path, kind, modified } = entry;
    const unreachable = kind === "garbled";
    return html`<li class="row">
      <button class="entry" ?disabled=${unreachable} @click=${() => this.open(path)}>
        <span class="row ${kind === "folder" ? "accent" : "muted"}">${icon(icons[kind])}</span>
        <span class="name grow clip">${revealed(name)}</span>
        ${unsaved.hasChanges(`${this.workspace}/${path}`) ? html`<span class="accent fact">Unsaved edit</span>` : nothing}
        <span class="muted fact">${kind === "file" ? size(entry.size) : remarks[kind]}</span>
        <span class="muted fact when">${moment(modified)}</span>
      </button>
      ${unreachable ? nothing : actionsButton(name, () => entryCommands(this.workspace, entry))}
    </li>`;
  }

  private empty() {
    const [upload, , file] = this.additions();
    return html`<div class="hero">
      ${icon(mdiFolderOpenOutline)}
      <p class="muted">Nothing is here yet. Drop files here, or ask Codex to write some.</p>
      <div class="row">
        ${[upload, file].map((each) => each && html`<button @click=${() => perform(each)}>${icon(each.icon)}${each.label}</button>`)}
      </div>
    </div>`;
  }

  static override styles = [
    base,
    hero,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      input { flex: none; margin: 0 16px 8px; }
      cb-alert { margin: 0 16px 8px; }
      .scroller { padding: 0 8px 16px; overflow-y: auto; }
      .scroller > p { text-align: center; }
      ul { padding: 0; list-style: none; }
      li { gap: 0; height: 42px; border-radius: 10px; content-visibility: auto; contain-intrinsic-height: 42px; }
      li:hover { background: var(--tint); }
      li :focus-visible { outline-offset: -2px; }
      button.entry { flex: 1; gap: 10px; min-width: 0; height: 100%; padding: 0 4px 0 12px; border: 0; border-radius: 10px; font-weight: 400; text-align: start; }
      button.entry:hover { background: none; }
      .fact { flex: none; font-size: 0.75rem; text-align: end; }
      .when { min-width: 7rem; }
      @media (max-width: 480px) { .when { display: none; } }
    `,
  ];
}
