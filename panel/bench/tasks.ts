import assert from "node:assert/strict";
import type { Page } from "playwright-core";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds that the thread ran for. */
  tdur?: number;
  args: { name?: string };
}

/** Traces some work, and returns the processor time in milliseconds of each task of the page's main thread. */
export async function mainThreadTasks(page: Page, work: () => Promise<unknown>): Promise<number[]> {
  const browser = page.context().browser() ?? assert.fail("the page has no browser");
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const thread = ({ pid, tid }: TraceEvent) => `${pid} ${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = events.filter((event) => event.name === "RunTask" && main.has(thread(event)));
  assert(
    tasks.some(({ tdur }) => tdur),
    "the trace holds no timed task",
  );
  return tasks.map(({ tdur = 0 }) => tdur / 1000);
}

export const longest = (times: number[]) => Math.round(times.reduce((a, b) => Math.max(a, b)));
