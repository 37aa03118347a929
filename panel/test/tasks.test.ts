import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Status, Task, TaskDetail, TaskRun } from "../src/data/schema";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, answers, button, choose, dialog, eventually, picker } from "./support/user.ts";

// The server is in Chicago and the browser in Tokyo. Its Home Assistant never answers.
const rig = useRig({
  flags: ["--sleep-after", "300ms", "--home-url", "http://127.0.0.1:1", "--enable-home-tools"],
  env: { TZ: "America/Chicago", CODEX_BRIDGE_HOME_TOKEN: "unused" },
});
const inTokyo = { timezoneId: "Asia/Tokyo", locale: "en-GB" };

const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const preview = (page: Page) => page.getByRole("status", { name: "Next runs" });
const tasks = async (): Promise<Task[]> => JSON.parse(await rig.cli("task", "list", "--json"));

async function scheduled(screen: object) {
  const page = await rig.open({ ...screen, ...inTokyo });
  await page.goto(`${rig.url}#scheduled`);
  return page;
}

test("a task made in the browser fires with none open and Codex asleep, and its result is in the history", async () => {
  await rig.script("water the ferns", { kind: "say", text: "The ferns are fine." });
  let page = await scheduled(desktop);
  await page.getByRole("heading", { name: "Hand Codex a standing job" }).waitFor();
  await accessible(page, "tasks-empty");
  await link(page, "New task").click();
  await field(page, "Title").fill("Ferns");
  await button(page, "Save").click();
  await page.getByText("The instructions are empty").waitFor();
  await field(page, "Instructions").fill("Should I water the ferns?");
  await preview(page).getByText("America/Chicago time").waitFor();
  const times = await preview(page).getByRole("listitem").allTextContents();
  assert.deepEqual(
    times.map((time) => /0?7:00$/.test(time)),
    [true, true, true],
  );
  await accessible(page, "tasks-editor");

  await picker(page, "Repeat").selectOption("once");
  await eventually(async () => (JSON.parse(await rig.cli("status", "--json")) as Status).codex, "asleep");
  // On a slow machine the time can pass before it is saved.
  for (let lead = 3000; !(await tasks()).length; lead *= 2) {
    const [date = "", time = ""] = new Date(Date.now() + lead)
      .toLocaleString("sv", { timeZone: "America/Chicago" })
      .split(" ");
    await field(page, "Date").fill(date);
    await field(page, "Time").fill(time.replace(/:00$/, ""));
    await Promise.all([page.waitForResponse("**/api/tasks"), button(page, "Save").click()]);
    assert(lead < 60_000, "the task was never saved");
  }
  await rig.closePages();
  await eventually(async () => (await tasks())[0]?.last?.outcome, "completed");

  page = await scheduled(desktop);
  await link(page, "Ferns").click();
  await page.getByRole("list", { name: "History" }).getByText("Completed").waitFor();
  await accessible(page, "tasks-history");
  await link(page, "Open chat").click();
  await eventually(() => answers(page), ["The ferns are fine."]);
});

test("on a phone, a message becomes a task with a trigger, which is run, paused, edited and deleted", async () => {
  const page = await rig.open({ ...phone, ...inTokyo });
  await page.goto(`${rig.url}#chat=${await rig.chat("Is the <b>door</b> shut?")}`);
  await button(page, "Turn into a task").click();
  assert.equal(await field(page, "Instructions").inputValue(), "Is the <b>door</b> shut?");
  await picker(page, "Repeat").selectOption("cron");
  await field(page, "Cron line").fill("0 25 * * *");
  await preview(page).getByText("hour field").waitFor();
  await picker(page, "Repeat").selectOption("weekly");
  await button(page, "Thu").click();
  await preview(page).getByText(/^Thu/).first().waitFor();
  await accessible(page, "tasks-editor");
  await picker(page, "Notify me").selectOption("problems");
  await page.getByRole("group", { name: "Send to" }).getByRole("checkbox").first().check();
  await page.getByText("Triggers and automations").click();
  await picker(page, "Trigger").selectOption("number");
  await field(page, "Entity").fill("Sensor.Porch ");
  await field(page, "Below").pressSequentially("-0.5");
  await page.getByRole("switch", { name: "Automations may start it" }).check();
  await accessible(page, "tasks-trigger");
  await page.getByText("Advanced").click();
  await picker(page, "Mode").selectOption("auto");
  await button(page, "Save").scrollIntoViewIfNeeded();
  await accessible(page, "tasks-advanced");
  await button(page, "Save").click();
  await page.getByText("Every Mon, Thu at 07:00 · When sensor.porch changes to below -0.5").waitFor();

  await button(page, "Show the YAML").click();
  await dialog(page, "Start it from an automation").getByText("event: codex_bridge_start_task").waitFor();
  await accessible(page, "tasks-yaml");
  await button(page, "Close").click();
  await button(page, "Run now").click();
  await page.getByRole("list", { name: "History" }).getByText("Completed").waitFor();
  await accessible(page, "tasks-history");

  const { id = "" } = (await tasks()).find(({ mode }) => mode === "auto") ?? {};
  const read = async (): Promise<TaskDetail> => JSON.parse(await rig.cli("task", "show", id, "--json"));
  const before = await read();
  await button(page, "Edit").click();
  await field(page, "Title").fill("Door");
  await button(page, "Save").click();
  await link(page, "All tasks").click();
  const after = await read();
  assert.deepEqual(after, { ...before, title: "Door", version: after.version });
  await choose(page, "Actions for Door", "Pause");
  await page.getByText("Paused").waitFor();
  await accessible(page, "tasks-list");
  await choose(page, "Actions for Door", "Delete");
  await button(page, "Delete").click();
  await link(page, "Door").waitFor({ state: "hidden" });

  await page.getByRole("button", { name: /^Weekly energy report/ }).click();
  await button(page, "Save").click();
  await page.getByText("Every Mon at 08:00").waitFor();
});

const createTask = async (...args: string[]) => (await rig.cli("task", "new", ...args)).trim();
const getTask = async (id: string): Promise<TaskDetail> => JSON.parse(await rig.cli("task", "show", id, "--json"));
const waitForTaskPage = (page: Page) => page.getByRole("heading", { name: "History" }).waitFor();

for (const [screenName, screen] of Object.entries({ desktop, phone })) {
  test(`saving an outdated task editor reports a conflict and keeps both edits, on a ${screenName}`, async () => {
    const id = await createTask("Moss", "Original instructions.");
    const page = await rig.open(screen);
    await page.goto(`${rig.url}#scheduled=edit-${id}`);
    await field(page, "Instructions").fill("Typed in the editor.");
    await rig.cli("task", "set", id, "--title", "Newer title", "--instructions", "Newer instructions.");

    await button(page, "Save").click();
    const conflict = dialog(page, "Edit conflict");
    await conflict.getByText("Saving keeps the newer Title.").waitFor();
    await conflict.getByText("Saving replaces the newer Instructions with yours.").waitFor();
    await conflict.getByText("Newer instructions.", { exact: true }).waitFor();
    await accessible(page, "tasks-conflict");
    await conflict.getByRole("button", { name: "Cancel" }).click();
    assert.equal((await getTask(id)).instructions, "Newer instructions.");

    await page.reload();
    await page.getByText("Your unsaved changes were restored.").waitFor();
    assert.equal(await field(page, "Instructions").inputValue(), "Typed in the editor.");
    await accessible(page, "tasks-restored");
    await button(page, "Save").click();
    await button(page, "Save my changes").click();
    await waitForTaskPage(page);
    const { title, instructions } = await getTask(id);
    assert.deepEqual([title, instructions], ["Newer title", "Typed in the editor."]);

    await button(page, "Edit").click();
    assert.equal(await field(page, "Title").inputValue(), "Newer title");
    assert.equal(await button(page, "Discard them").count(), 0);
  });

  test(`a double tap on Run now leaves the run going, on a ${screenName}`, async () => {
    const prompt = `Hold the run on a ${screenName}`;
    await rig.script(prompt, { kind: "wait", gate: prompt });
    const id = await createTask("Ivy", prompt);
    const page = await rig.open(screen);
    await page.goto(`${rig.url}#scheduled=${id}`);
    const box = await button(page, "Run now").boundingBox();
    assert(box);
    const clickRunNow = () => page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    const history = page.getByRole("list", { name: "History" });
    await clickRunNow();
    await history.getByText("Running").waitFor();
    await clickRunNow();
    await accessible(page, "tasks-running");
    await rig.release(prompt);
    await history.getByText(/Completed|Cancelled/).waitFor();
    const runs: TaskRun[] = JSON.parse(await rig.cli("task", "history", id, "--json"));
    assert.deepEqual(
      runs.map(({ outcome }) => outcome),
      ["completed"],
    );
  });

  test(`the task editor stores what it shows or names the cause, on a ${screenName}`, async () => {
    const page = await scheduled(screen);
    await page.goto(`${rig.url}#scheduled=new`);
    const title = `Numbers on a ${screenName}`;
    await field(page, "Title").fill(title);
    await field(page, "Instructions").fill("Count.");
    await page.getByText("Triggers and automations").click();
    await picker(page, "Trigger").selectOption("event");
    assert.equal(await picker(page, "Repeat").inputValue(), "daily");
    await field(page, "Event type").fill("button");
    await page.getByText("Advanced").click();
    await page.getByRole("switch", { name: "Live web search" }).check();
    await accessible(page, "tasks-live-search");
    const expectRefusal = async (label: string, invalidText: string, message: string, validText: string) => {
      await field(page, label).clear();
      await field(page, label).pressSequentially(invalidText);
      await button(page, "Save").click();
      await page.locator("cb-alert", { hasText: message }).waitFor();
      await field(page, label).fill(validText);
    };
    await expectRefusal("Daily cap", "0", "The daily cap is 1 to 1000", "3");
    await expectRefusal("Daily cap", "1.5", "The daily cap is a whole number", "3");
    await expectRefusal("Time limit, in minutes", "0", "The time limit is 1 second", "1.5");
    await expectRefusal("Cool-down, in minutes", "1e", "The cool-down is a number", "0");
    await picker(page, "Repeat").selectOption("every");
    await picker(page, "Unit").selectOption("minutes");
    await expectRefusal("Every", "1.5", "whole number of minutes", "1.5");
    await picker(page, "Repeat").selectOption("daily");
    await page.getByText("The task also runs by the clock.").scrollIntoViewIfNeeded();
    await accessible(page, "tasks-trigger-schedule");
    await button(page, "Save").click();
    await waitForTaskPage(page);

    const stored = (await tasks()).find((task) => task.title === title);
    assert.deepEqual(
      [stored?.repeat, stored?.trigger?.cooldownSeconds, stored?.dailyCap, stored?.limitSeconds, stored?.liveSearch],
      [{ kind: "daily", time: "07:00" }, 0, 3, 90, true],
    );
  });
}

test("a new task's typed text survives leaving the page and editing a template, until it is discarded", async () => {
  const page = await scheduled(desktop);
  await link(page, "New task").click();
  await field(page, "Instructions").fill("Half a thought");
  await page.goBack();
  await page.locator(".templates button").first().click();
  await field(page, "Title").fill("From a template");
  await link(page, "Cancel").click();

  await link(page, "New task").click();
  assert.equal(await field(page, "Instructions").inputValue(), "Half a thought");
  await button(page, "Discard them").click();
  await eventually(() => field(page, "Instructions").inputValue(), "");
  await page.reload();
  assert.equal(await field(page, "Instructions").inputValue(), "");
});

test("a removed channel is shown as a problem in the list and on the task's page", async () => {
  const page = await scheduled(phone);
  const channel = { kind: "ntfy", name: "Büro Handy", url: "http://127.0.0.1:1/unused" };
  await page.evaluate(
    (body) => fetch("api/notices/channels", { method: "POST", headers: { "Content-Type": "application/json" }, body }),
    JSON.stringify(channel),
  );
  await createTask("Orchid", "Check it.", "--notify", "problems", "--send-to", "Büro Handy");
  await link(page, "Orchid").waitFor();
  await rig.cli("notice", "remove", "Büro Handy");
  const problem = page.getByText("The channel buro-handy was removed");
  await problem.scrollIntoViewIfNeeded();
  await accessible(page, "tasks-problem-list");
  await link(page, "Orchid").click();
  await waitForTaskPage(page);
  await problem.waitFor();
  await accessible(page, "tasks-problem");
});
