import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { RunSource, TaskDetail, TaskRun } from "../data/schema";
import { getAutomation, getTask, listRuns } from "../data/tasks.ts";
import { Live } from "../state/live.ts";
import { chatHref, pageHref } from "../state/route.ts";
import { duration } from "../text/format.ts";
import { Action, alertOf } from "../ui/action.ts";
import { factList } from "../ui/controls.ts";
import "../ui/cb-copy.ts";
import { ask } from "../ui/cb-form.ts";
import type { Command } from "../ui/command.ts";
import { backLink, pageFrame, pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import { createRunCommand, taskCommands } from "./commands.ts";
import { homeClock, homeMoment, outcome, zoneName } from "./words.ts";

const sources: Record<RunSource, string> = {
  schedule: "",
  manual: "By hand",
  trigger: "By its trigger",
  automation: "By an automation",
};

/** One task, with what can be done to it and its history. */
@customElement("cb-task")
export class TaskView extends LitElement {
  @property() taskId = "";
  private readonly task = new Live(this, "tasks", () => Promise.all([getTask(this.taskId), listRuns(this.taskId)]));
  private readonly action = new Action(this);

  private async showAutomation() {
    const { yaml } = await getAutomation(this.taskId);
    ask({
      heading: "Start it from an automation",
      body: html`<div class="row">
          <p class="grow">In Home Assistant, create an automation, choose <b>Edit in YAML</b> and paste this. Then add its trigger.</p>
          <cb-copy label="Copy the automation" .text=${yaml}></cb-copy>
        </div>
        <pre class="card" tabindex="0" .style=${"overflow-x: auto"}>${yaml}</pre>`,
    });
  }

  private facts(task: TaskDetail) {
    const where = task.chat
      ? html`<a href=${chatHref(task.chat)}>${task.chatTitle || "One chat"}</a>`
      : `A new chat in the workspace ${task.workspace}`;
    const next = task.next ? `${homeMoment(task.next)}, ${zoneName(task.zone)}` : "";
    const automation = html`<button @click=${() => this.action.run(() => this.showAutomation())}>Show the YAML</button>`;
    return factList([
      ["When", task.when],
      ["Next run", task.paused ? "Paused" : next],
      ["Where", where],
      ["Mode", task.mode === "auto" ? "Full auto" : "Observe"],
      ["Snapshot", task.camera],
      ["Automation", task.automations && automation],
    ]);
  }

  private run(run: TaskRun) {
    const { due, started, ended, source, reason, chat } = run;
    const lasted = started && ended && `to ${homeClock(ended)} (${duration(Date.parse(ended) - Date.parse(started))})`;
    const notes = [sources[source], started && `${homeClock(started)} ${lasted || ""}`].filter(Boolean).join(" · ");
    return html`<li class="row small">
      <div class="grow lines">
        <div class="row wrap"><span class="due">${homeMoment(due)}</span>${outcome(run)}</div>
        ${reason ? html`<p class="plain">${reason}</p>` : nothing}
        ${notes ? html`<p class="muted">${notes}</p>` : nothing}
      </div>
      ${chat ? html`<a class="button" href=${chatHref(chat)}>Open chat</a>` : nothing}
    </li>`;
  }

  private renderCommand(command: Command, disabled = false) {
    const handleClick = (event: MouseEvent) => {
      // The second click of a double click would run the opposite command, such as Resume after Pause.
      if (!disabled && event.detail < 2) this.action.run(async () => command.run(""));
    };
    return html`<button class=${command.dangerous ? "bad" : ""} aria-disabled=${disabled} @click=${handleClick}>
      ${icon(command.icon)}${command.label}
    </button>`;
  }

  /** Run now keeps its position during a run and Stop is appended, so a second tap cannot cancel the run. */
  private renderCommands(task: TaskDetail) {
    const commands = taskCommands(task);
    const stopCommand = commands.find(({ name }) => name === "stop");
    return [
      this.renderCommand(createRunCommand(task), Boolean(stopCommand)),
      ...commands.slice(1).map((command) => this.renderCommand(command)),
      stopCommand && this.renderCommand(stopCommand),
    ];
  }

  private content(task: TaskDetail, runs: TaskRun[]) {
    return html`
      ${alertOf(task.problem)}
      <div class="row wrap">${this.renderCommands(task)}</div>
      ${this.action.alert}${this.facts(task)}
      <p class="card plain small instructions" dir="auto" tabindex="0">${task.instructions}</p>
      <h2>History</h2>
      ${runs.length ? html`<ul class="list" aria-label="History">${runs.map((run) => this.run(run))}</ul>` : html`<p class="muted small">It has not run yet.</p>`}
    `;
  }

  override render() {
    return pageFrame(
      "Task",
      html`
      <div class="row">${backLink(pageHref("scheduled"), "All tasks")}<h2 dir="auto">${this.task.value?.[0].title ?? "Task"}</h2></div>
      ${this.task.standIn}${this.task.value && this.content(...this.task.value)}
    `,
    );
  }

  static override styles = [
    pageStyles,
    css`
      .instructions { max-height: 14rem; overflow-y: auto; }
      .lines { display: grid; gap: 2px; }
      .lines .wrap { gap: 2px 12px; }
      .due { font-weight: 500; }
      .outcome { gap: 4px; }
    `,
  ];
}
