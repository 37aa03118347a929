import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, conversation, dialog, eventually, send, turnsEnded } from "./support/user.ts";

const rig = useRig({ home: true });

const rules = async () => JSON.parse(await rig.cli("home", "rules", "--json"));
const visit = (page: Page, hash: string) => page.evaluate((to) => location.assign(to), hash);

test("a change is approved on its diff, listed, and undone", async () => {
  const page = await rig.open(desktop);
  await send(page, "Turn the porch light on at sunset.");
  const card = page.getByRole("group", { name: "Create the automation “Porch light at sunset”" });
  await card.getByText("event: sunset").waitFor();
  await card.getByText("drops the comments").waitFor();
  await accessible(page, "house-card");
  await button(page, "Allow").click();
  await turnsEnded(page);

  await visit(page, "#home");
  const change = page.getByRole("list", { name: "History" }).getByRole("listitem");
  await change.getByText("Diff", { exact: true }).click();
  await change.getByText("entity_id: light.porch").waitFor();
  await accessible(page, "house-changes");
  await change.getByRole("button", { name: /^Undo/ }).click();
  await dialog(page, "Undo this change?").getByRole("button", { name: "Undo" }).click();
  await change.getByText("Undone", { exact: true }).waitFor();
  await change.getByRole("link").click();
  await conversation(page).getByText("Turn the porch light on at sunset.").waitFor();
});

test("a task's proposal appears on the open page, and is approved there", async () => {
  const page = await rig.open(phone);
  await visit(page, "#home");
  const yaml = "alias: <b>Lock up</b>\nsequence: [{action: lock.lock, entity_id: lock.front_door}]";
  const creation = { kind: "call", text: "home.create_config", item: { kind: "script", yaml } };
  await rig.script("Propose", creation, { kind: "say", text: "Done." });
  const task = await rig.cli("task", "new", "Mend", "Propose", "--mode", "auto", "--cron", "0 3 29 2 *");
  await rig.cli("task", "run", task.trim());
  const waiting = page.getByRole("list", { name: "Waiting for you" });
  await waiting.getByText("Front door (lock.front_door), which is a lock").waitFor();
  await accessible(page, "house-proposal");
  await button(page, "Approve").click();
  await button(page, "Undo: Create the script “<b>Lock up</b>”").waitFor();
  assert.equal(await waiting.count(), 0);
});

test("the settings hide an area and let a domain run unasked", async () => {
  const page = await rig.open(phone);
  await visit(page, "#home");
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("searchbox", { name: "Find something to hide" }).fill("bed");
  await button(page, "Hide area Bedroom").click();
  await page.getByRole("checkbox", { name: "Light" }).check();
  await page.getByRole("checkbox", { name: "Fan" }).check();
  await eventually(async () => (await rules()).unasked, ["fan", "light"]);
  assert.deepEqual((await rules()).hidden, [{ kind: "area", id: "bedroom", name: "Bedroom" }]);
  await accessible(page, "house-settings");
  await button(page, "Unhide area Bedroom").click();
  await page.getByText("Nothing is hidden.").waitFor();
});

test("figures show as a chart that the keyboard can read, beside their CSV", async () => {
  const page = await rig.open(phone);
  await send(page, "Chart last week's energy.");
  await turnsEnded(page);
  const chart = page.getByRole("figure", { name: "Chart of From the grid, From the sun" });
  const blue = (canvas: HTMLCanvasElement) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return new Uint32Array(Uint8Array.from(pixels).buffer).filter((pixel) => pixel === 0xffd68c2b).length > 5000;
  };
  await eventually(() => chart.locator("canvas").evaluate(blue), true);
  await chart.getByRole("img").press("ArrowRight");
  await eventually(() => chart.getByText(/^[\d.]+ kWh$/).count(), 2);
  await accessible(page, "house-energy");

  await page.setViewportSize(desktop.viewport);
  await send(page, "Show the temperature");
  await turnsEnded(page, 2);
  await eventually(() => page.locator("cb-plot canvas").count(), 3);
  await accessible(page, "house-history");
  await button(page, "energy.csv").click();
  await page.getByRole("cell", { name: "sensor.solar_energy" }).first().waitFor();
});

for (const [sizeName, size] of Object.entries({ phone, desktop })) {
  test(`exact coordinates are off until they are switched on (${sizeName})`, async () => {
    const page = await rig.open(size);
    await visit(page, "#home");
    await page.getByRole("link", { name: "Settings" }).click();
    const toggle = page.getByRole("switch", { name: /^Exact coordinates/ });
    assert.equal(await toggle.isChecked(), false);
    await toggle.check();
    await eventually(async () => (await rules()).exactLocation, true);
    await accessible(page, `house-location-${sizeName}`);
    await rig.cli("home", "location", "rounded");
    await eventually(() => toggle.isChecked(), false);
  });

  test(`a partial bar is lighter and names the days that it covers (${sizeName})`, async () => {
    const page = await rig.open(size);
    const item = { statistic_ids: ["sensor.grid_energy"], start: "2025-12-04", end: "2025-12-24", period: "week" };
    await rig.script("By week", { kind: "call", text: "home.statistics", item }, { kind: "say", text: "Done." });
    await send(page, "By week");
    await turnsEnded(page);
    const chart = page.getByRole("figure", { name: "Chart of From the grid" });
    await chart.getByText("The first and last weeks are partial").waitFor();
    const hasTranslucentBar = (canvas: HTMLCanvasElement) => {
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      return new Uint32Array(Uint8Array.from(pixels).buffer).filter((pixel) => pixel >>> 24 === 0x66).length > 2000;
    };
    await eventually(() => chart.locator("canvas").evaluate(hasTranslucentBar), true);
    await chart.getByRole("img").press("ArrowRight");
    await chart.getByText(/^Partial: Dec 4\s–\s7, 2025$/).waitFor();
    await accessible(page, `house-partial-${sizeName}`);
  });
}
