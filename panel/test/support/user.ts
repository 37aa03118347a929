// What a person does and sees in the panel.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type axe from "axe-core";
import type { FrameLocator, Page } from "playwright-core";

/** Bounds every wait, in milliseconds. It is reached only when something is broken. */
export const patience = 60_000;

/** The panel, alone or in Home Assistant's frame. */
type Panel = Page | FrameLocator;

export const composer = (page: Panel) => page.getByRole("textbox", { name: "Message", exact: true });
export const conversation = (page: Panel) => page.getByRole("region", { name: "Conversation" });
export const button = (page: Panel, name: string) => page.getByRole("button", { name, exact: true });
export const picker = (page: Panel, name: string) => page.getByRole("combobox", { name, exact: true });
export const dialog = (page: Panel, name: string) => page.getByRole("dialog", { name, exact: true });
export const radio = (page: Panel, name: string | RegExp) => page.getByRole("radio", { name });
export const prompts = (page: Panel) => conversation(page).locator(".user p").allTextContents();
export const answers = (page: Panel) => conversation(page).locator(".answer .prose").allTextContents();

/** Sends or queues what is typed: with Enter, or on a touch screen with the button. */
export async function submit(page: Panel) {
  if (!(await composer(page).evaluate(() => matchMedia("(pointer: coarse)").matches)))
    await composer(page).press("Enter");
  else
    await page
      .locator("cb-composer")
      .getByRole("button", { name: /^(Send|Queue)$/ })
      .dispatchEvent("click");
}

/** Sends a message and waits until the server has accepted it. */
export async function send(page: Panel, text: string) {
  await composer(page).fill(text);
  await submit(page);
  await eventually(() => composer(page).inputValue(), "");
}

/** Opens a menu by its button's name, and chooses from it. */
export async function choose(page: Panel, menu: string, entry: string) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: entry }).click();
}

/** Gives the sidebar, opening its drawer on a narrow screen. */
export async function sidebar(page: Page) {
  const chats = page.getByRole("navigation", { name: "Chats" });
  if (!(await chats.isVisible())) await page.getByRole("button", { name: /^Chats/ }).click();
  return chats;
}

/** Waits until the conversation shows that this many turns have ended. */
export async function turnsEnded(page: Panel, count = 1) {
  await eventually(() => page.locator("cb-turn-end").count(), count);
  await button(page, "Stop").waitFor({ state: "hidden" });
}

/** Waits until a reading equals what is wanted, and shows the difference if it never does. */
export async function eventually<T>(read: () => Promise<T>, wanted: T) {
  // A reading is dear, so the pause grows with the wait.
  for (const began = Date.now(); ; await setTimeout(Math.min(40 + (Date.now() - began) / 4, 500))) {
    try {
      return assert.deepEqual(await read(), wanted);
    } catch (error) {
      if (Date.now() - began > patience) throw error;
    }
  }
}

/** Presses a Copy button and returns what then pastes into the composer. */
export async function copied(page: Page, name: string): Promise<string> {
  await button(page, name).click();
  await page
    .locator("cb-copy", { has: button(page, name) })
    .getByText("Copied")
    .waitFor();
  await composer(page).clear();
  await composer(page).press("Control+V");
  return composer(page).inputValue();
}

/** Whether to repeat each flow at its other size, and each screen's check in the dark. */
export const exhaustive = Boolean(process.env.EXHAUSTIVE || process.env.SCREENSHOTS);

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/**
 * Lists what axe objects to on the page, and any sideways scrolling. A named screen is checked in the dark only in an
 * exhaustive run. If SCREENSHOTS names a folder, a named screen's pictures are saved there.
 */
export async function violations(page: Page, screen = ""): Promise<string[]> {
  const found: string[] = [];
  const folder = screen && process.env.SCREENSHOTS;
  if (!(await page.evaluate("!!window.axe"))) await page.evaluate(`${axeSource}; 0`);
  for (const colorScheme of ["dark", "light"] as const) {
    if (colorScheme === "dark" && screen && !exhaustive) continue;
    await page.emulateMedia({ colorScheme });
    if (folder)
      await page.screenshot({ path: join(folder, `${screen}-${page.viewportSize()?.width}-${colorScheme}.png`) });
    const options = JSON.stringify({
      preload: false,
      resultTypes: ["violations"],
      runOnly: colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined,
    });
    for (const { id, nodes } of await page.evaluate<axe.Result[]>(
      `axe.run(${options}).then((all) => all.violations)`,
    )) {
      found.push(...nodes.map(({ target, failureSummary }) => `${colorScheme} ${id} ${target}: ${failureSummary}`));
    }
  }
  const tooWide = await page
    .locator("cb-app, .scroller, cb-cards, dialog, dialog .body")
    .evaluateAll((boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth));
  return tooWide ? [...found, "the page scrolls sideways"] : found;
}

export const accessible = async (page: Page, screen: string) => assert.deepEqual(await violations(page, screen), []);
