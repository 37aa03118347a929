import { mdiDeleteOutline, mdiFileOutline, mdiFolderMultipleOutline, mdiFolderOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import * as files from "../data/files.ts";
import type { TrashEntry } from "../data/schema";
import { Live } from "../state/live.ts";
import { pageHref } from "../state/route.ts";
import { counted, moment, revealed, size } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { backLink, pageFrame, pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";

const pageSize = 100;

const getEntryName = ({ path, workspace }: TrashEntry) => revealed(path ?? workspace);

/** Lists deleted files and workspaces, to restore them or delete them permanently. */
@customElement("cb-trash")
export class TrashView extends LitElement {
  @state() private visibleCount = pageSize;
  @state() private statusText = "";
  private readonly entries = new Live(this, "trash", files.listTrash);
  private readonly action = new Action(this);

  private restoreEntry(entry: TrashEntry) {
    this.statusText = "";
    this.action.run(async () => {
      const { workspace, path } = await files.restoreFromTrash(entry.id);
      const location = path ? `${path} in ${workspace}` : `the workspace ${workspace}`;
      const isRenamed = path ? path !== entry.path : workspace !== entry.workspace;
      this.statusText = isRenamed
        ? `Restored as ${location}, because its name is now in use.`
        : `Restored ${location}.`;
      await this.entries.refresh();
    });
  }

  private deleteEntry(entry: TrashEntry) {
    ask({
      heading: "Delete for good?",
      body: html`<p><b>${getEntryName(entry)}</b> cannot be restored afterwards.</p>`,
      verb: "Delete for good",
      dangerous: true,
      submit: () => files.deleteFromTrash(entry.id),
    });
  }

  private emptyTrash() {
    ask({
      heading: "Empty the trash?",
      body: html`<p>Its ${counted(this.entries.value?.length ?? 0, "item")} cannot be restored afterwards.</p>`,
      verb: "Delete for good",
      dangerous: true,
      submit: files.emptyTrash,
    });
  }

  private showMore() {
    this.visibleCount += pageSize;
  }

  override render() {
    const entries = this.entries.value ?? [];
    return pageFrame(
      "Trash",
      html`
      <div class="row">
        ${backLink(pageHref("workspaces"), "All workspaces")}
        <h2 class="grow">Trash</h2>
        ${entries.length ? html`<button @click=${this.emptyTrash}>Empty trash</button>` : nothing}
      </div>
      <p class="muted small">Deleted files and workspaces stay here for 30 days. Beyond 2 GiB, the oldest make room for new ones.</p>
      <p class="small status" role="status">${this.statusText}</p>
      ${this.action.alert}${this.entries.standIn}
      ${this.entries.value?.length === 0 ? html`<div class="hero">${icon(mdiDeleteOutline)}<p class="muted">The trash is empty.</p></div>` : nothing}
      <ul class="list" ?hidden=${!entries.length}>
        ${repeat(
          entries.slice(0, this.visibleCount),
          ({ id }) => id,
          (entry) => this.renderEntry(entry),
        )}
      </ul>
      ${entries.length > this.visibleCount ? html`<button class="more" @click=${this.showMore}>Show more</button>` : nothing}
    `,
    );
  }

  private renderEntry(entry: TrashEntry) {
    const { path, kind, workspace, bytes, deletedAt } = entry;
    const name = getEntryName(entry);
    const origin = path ? [`In ${workspace}`, size(bytes)] : kind === "link" ? ["Project"] : ["Workspace", size(bytes)];
    const facts = [...origin, `deleted ${moment(deletedAt)}`];
    const fileIcon = kind === "folder" ? mdiFolderOutline : mdiFileOutline;
    return html`<li class="row">
      ${icon(path ? fileIcon : mdiFolderMultipleOutline)}
      <span class="grow"><b>${name}</b><span class="muted small">${facts.join(" · ")}</span></span>
      <button aria-label="Restore ${name}" aria-disabled=${this.action.busy} @click=${() => this.restoreEntry(entry)}>Restore</button>
      <button class="quiet round" aria-label="Delete ${name} for good" title="Delete for good" @click=${() => this.deleteEntry(entry)}>${icon(mdiDeleteOutline)}</button>
    </li>`;
  }

  static override styles = [
    pageStyles,
    css`
      li > .icon { margin-right: 4px; color: var(--accent); }
      li .grow { display: grid; overflow-wrap: anywhere; }
      li .round { margin-right: -8px; }
      .status { overflow-wrap: anywhere; }
      .status:empty { position: absolute; }
    `,
  ];
}
