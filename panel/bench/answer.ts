import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { answers, composer, turnsEnded } from "../test/support/user.ts";
import { longest, mainThreadTasks } from "./tasks.ts";

/** The main thread during the answer to a prompt. The total includes the work that tracing adds. */
export async function measureAnswer(page: Page, prompt: string) {
  await composer(page).fill(prompt);
  const tasks = await mainThreadTasks(page, async () => {
    await composer(page).press("Enter");
    // The panel marks the chat as read once it shows the end. Polling the page would add to its work.
    await page.waitForRequest((request) => request.method() === "PATCH", { timeout: 120_000 });
  });
  await turnsEnded(page);
  assert.match((await answers(page)).join(), /The end\.$/);
  return { mainThreadMs: tasks.reduce((a, b) => a + b), longestTaskMs: longest(tasks) };
}
