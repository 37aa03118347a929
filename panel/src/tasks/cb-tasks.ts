import { mdiCalendarClockOutline, mdiPlus } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Task, TaskList } from "../data/schema";
import { listTasks } from "../data/tasks.ts";
import { templates } from "../house/templates.ts";
import { Live } from "../state/live.ts";
import { pageHref } from "../state/route.ts";
import { occurrences } from "../text/words.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import { taskCommands } from "./commands.ts";
import { fromTemplate } from "./seed.ts";
import { homeMoment, outcome, zoneName } from "./words.ts";

/** How many tasks are drawn at first. A longer list also gets a filter. */
const step = 50;

const newTask = html`<a class="button primary" href=${pageHref("scheduled", "new")}>${icon(mdiPlus)}New task</a>`;

/** The list of tasks. */
@customElement("cb-tasks")
export class Tasks extends LitElement {
  @property({ type: Boolean }) homeTools = false;
  @state() private filter = "";
  @state() private shown = step;
  private readonly list = new Live(this, "tasks", listTasks);

  private row(task: Task) {
    const next = task.next ? `Next: ${homeMoment(task.next)}` : "";
    return html`<li class="row link">
      <div class="grow lines">
        <div class="row">
          <a class="clip" dir="auto" href=${pageHref("scheduled", task.id)}>${task.title}</a>
          ${task.paused ? html`<span class="tag">Paused</span>` : nothing}
        </div>
        <p class="muted small plain">${task.when}</p>
        ${task.problem ? html`<p class="warn small plain">${task.problem}</p>` : nothing}
        <div class="row wrap small facts">${next && html`<span>${next}</span>`}${task.last && outcome(task.last)}</div>
      </div>
      ${actionsButton(task.title, () => taskCommands(task))}
    </li>`;
  }

  private rows({ tasks, zone }: TaskList) {
    const found = this.filter.trim() ? tasks.filter(({ title }) => occurrences(title, this.filter).length) : tasks;
    const typed = (event: InputEvent) => Object.assign(this, { filter: (event.target as HTMLInputElement).value });
    const more = () => Object.assign(this, { shown: this.shown + 4 * step });
    return html`
      <div class="row"><p class="grow muted small">In ${zoneName(zone)}</p>${newTask}</div>
      ${tasks.length > step || this.filter ? html`<input type="search" aria-label="Find a task" placeholder="Find a task" @input=${typed} />` : nothing}
      <ul class="list" aria-label="Tasks">
        ${repeat(
          found.slice(0, this.shown),
          ({ id }) => id,
          (task) => this.row(task),
        )}
        ${found.length ? nothing : html`<li class="muted small">No task has that in its title.</li>`}
      </ul>
      ${found.length > this.shown ? html`<button class="quiet more" @click=${more}>Show more</button>` : nothing}
    `;
  }

  private templates({ tasks }: TaskList) {
    const unused = templates.filter(({ name }) => !tasks.some(({ title }) => title === name));
    if (!this.homeTools || !unused.length) return nothing;
    return html`<h2>Start from a template</h2>
      <div class="templates">
        ${unused.map(
          (template) =>
            html`<button @click=${() => fromTemplate(template)}>${template.name}<span class="muted">${template.prompt}</span></button>`,
        )}
      </div>`;
  }

  override render() {
    const list = this.list.value;
    const empty = html`<div class="hero">
      ${icon(mdiCalendarClockOutline)}
      <h2>Hand Codex a standing job</h2>
      <p class="muted">
        A task runs by the clock${list?.home ? " or when something happens in your home" : ""}, with no browser open.
        Each result is a chat that you can continue.
      </p>
      ${newTask}
    </div>`;
    return pageFrame(
      "Scheduled",
      html`
      ${this.list.standIn}${list && [list.tasks.length ? this.rows(list) : empty, this.templates(list)]}
    `,
    );
  }

  static override styles = [
    pageStyles,
    css`
      li { position: relative; }
      .lines { display: grid; gap: 2px; }
      li a { font-weight: 500; }
      li a::after { content: ""; position: absolute; inset: 0; }
      .menu { position: relative; }
      .facts { gap: 2px 16px; }
      .outcome { gap: 4px; }
      .templates { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: 8px; }
      .templates button { flex-direction: column; align-items: start; justify-content: start; padding: 12px 14px; border-radius: 16px; text-align: start; }
      .templates span { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 3; font-weight: 400; }
    `,
  ];
}
