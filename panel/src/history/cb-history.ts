import { mdiPinOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { listHistory } from "../data/history.ts";
import type { CodexHistory, PastProject, PastThread } from "../data/schema";
import { Live } from "../state/live.ts";
import { pageHref } from "../state/route.ts";
import { date } from "../text/format.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import { icon, spinner } from "../ui/styles.ts";

/** How many of a project's threads show until all are asked for. */
const few = 6;

/** The projects and threads of the user's own Codex. */
@customElement("cb-history")
export class HistoryView extends LitElement {
  @state() private archived = false;
  @state() private filter = "";
  @state() private unfolded: PastProject[] = [];
  private readonly history = new Live(this, "history", () => listHistory(this.archived));

  private toggleArchive() {
    this.archived = !this.archived;
    this.history.value = undefined;
    this.history.refresh();
  }

  private typed({ target }: Event) {
    this.filter = (target as HTMLInputElement).value.trim().toLowerCase();
  }

  override render() {
    const { value, error, alert } = this.history;
    return pageFrame(
      "Codex history",
      html`
      <div class="row">
        <input class="grow" type="search" aria-label="Filter by title or project" placeholder="Filter by title or project" @input=${this.typed} />
        <label class="option small"><input type="checkbox" @change=${this.toggleArchive} />Archived</label>
      </div>
      ${alert}
      ${value ? this.projects(value) : error ? nothing : html`<p class="row muted small" role="status">${spinner}Reading the history…</p>`}
    `,
    );
  }

  private projects({ home, inPlace, projects, more }: CodexHistory) {
    const shown = projects.map((project) => this.project(project)).filter(Boolean);
    return html`
      <p class="muted small plain">Threads from the terminal, editors and the desktop app, in <code>${home}</code>. ${inPlace ? "They go on here in place." : "They go on here as copies."}</p>
      ${shown.length ? shown : html`<p class="muted">${this.filter ? "No thread matches." : "There are no such threads yet."}</p>`}
      ${more ? html`<p class="muted small">Only the latest 2,000 threads are listed.</p>` : nothing}`;
  }

  private project(project: PastProject) {
    const { name, folders } = project;
    const matches = (text: string) => text.toLowerCase().includes(this.filter);
    const threads = matches(name) ? project.threads : project.threads.filter(({ title }) => matches(title));
    if (!threads.length && (this.filter || this.archived)) return undefined;
    const shown = this.unfolded.includes(project) ? threads : threads.slice(0, few);
    const unfold = () => {
      this.unfolded = [...this.unfolded, project];
    };
    return html`<section class="stack">
      <div><h2>${name}</h2><p class="muted small plain">${folders.join(", ")}</p></div>
      ${threads.length ? html`<ul class="list">${shown.map(row)}</ul>` : html`<p class="muted small">No threads.</p>`}
      ${shown.length < threads.length ? html`<button class="quiet more" @click=${unfold}>Show all ${threads.length}</button>` : nothing}
    </section>`;
  }

  static override styles = [
    pageStyles,
    css`
      time { flex: none; }
    `,
  ];
}

const row = ({ id, title, pinned, updatedAt }: PastThread) =>
  html`<li class="link"><a class="row" href=${pageHref("history", id)}>
    <span class="grow clip">${title}</span>
    ${pinned ? html`<span class="row muted" role="img" aria-label="Pinned">${icon(mdiPinOutline)}</span>` : nothing}
    <time class="muted small" datetime=${updatedAt}>${date(updatedAt)}</time>
  </a></li>`;
