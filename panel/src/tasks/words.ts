import {
  mdiAlertCircleOutline,
  mdiCheck,
  mdiCheckCircleOutline,
  mdiClockAlertOutline,
  mdiDebugStepOver,
  mdiHandBackRightOutline,
  mdiStopCircleOutline,
} from "@mdi/js";
import { html } from "lit";
import type { RunOutcome, TaskRun } from "../data/schema";
import { icon, spinner } from "../ui/styles.ts";

const outcomes: Record<RunOutcome, [name: string, tone: string, icon?: string]> = {
  waiting: ["Waiting for its turn", "muted"],
  running: ["Running", "accent"],
  completed: ["Completed", "good", mdiCheckCircleOutline],
  nothing_to_report: ["Nothing to report", "muted", mdiCheck],
  needs_attention: ["Needs attention", "warn", mdiHandBackRightOutline],
  failed: ["Failed", "bad", mdiAlertCircleOutline],
  cancelled: ["Cancelled", "muted", mdiStopCircleOutline],
  interrupted: ["Interrupted", "warn", mdiAlertCircleOutline],
  skipped: ["Skipped", "muted", mdiDebugStepOver],
  missed: ["Missed", "warn", mdiClockAlertOutline],
};

export function outcome(run: TaskRun) {
  const [name, tone, path] = outcomes[run.outcome];
  return html`<span class="row outcome ${tone}">${path ? icon(path) : spinner}${name}</span>`;
}

export const isOpen = (run?: TaskRun) => run?.outcome === "waiting" || run?.outcome === "running";

const clock = { hour: "numeric", minute: "2-digit", timeZone: "UTC" } as const;
const day = { weekday: "short", day: "numeric", month: "short", ...clock } as const;
const timeOnly = new Intl.DateTimeFormat(undefined, { ...clock, second: "2-digit" });
const thisYear = new Intl.DateTimeFormat(undefined, day);
const otherYear = new Intl.DateTimeFormat(undefined, { ...day, year: "numeric" });

/** The server writes each time as the home's clocks show it, so the browser's own zone plays no part. */
const reading = (time: string) => new Date(`${time.slice(0, 19)}Z`);

export function homeMoment(time: string): string {
  const shown = reading(time);
  return (shown.getUTCFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(shown);
}

export const homeClock = (time: string) => timeOnly.format(reading(time));

export const zoneName = (zone: string) =>
  zone === "Local" ? "the server's time" : `${zone.replaceAll("_", " ")} time`;
