import assert from "node:assert/strict";
import type { Page } from "playwright-core";

const patienceMs = 60_000;

// Playwright's own waits look again only after up to half a second, and its clicks first wait for things to stand still.
const verbs = {
  reload: (page: Page) => page.reload({ waitUntil: "commit" }),
  visit: (page: Page, hash: string) => page.evaluate((to) => location.assign(to), hash),
  async see(page: Page, selector: string) {
    for (const deadline = Date.now() + patienceMs; !(await page.locator(selector).count()); await frame(page)) {
      assert(Date.now() < deadline, `${selector} did not appear`);
    }
  },
  async click(page: Page, selector: string) {
    await verbs.see(page, selector);
    await page.locator(selector).evaluateAll(([first]) => (first as HTMLElement).click());
  },
  async fill(page: Page, selector: string, text: string) {
    await verbs.see(page, selector);
    await page.locator(selector).evaluateAll(([field], value) => {
      Object.assign(field ?? {}, { value });
      field?.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    }, text);
  },
  async download(page: Page, selector: string) {
    const [download] = await Promise.all([page.waitForEvent("download"), verbs.click(page, selector)]);
    await download.path();
  },
  async upload(page: Page, selector: string, path: string) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), verbs.click(page, selector)]);
    await chooser.setFiles(path);
  },
};

type Step = [verb: keyof typeof verbs, target: string, text: string];

const frame = (page: Page) => page.evaluate("new Promise(requestAnimationFrame)");

async function take(page: Page, steps: Step[]) {
  for (const [verb, target, text] of steps) await verbs[verb](page, target, text);
  await page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))");
}

/** From the new-chat screen, takes some steps, then times some more until their result is painted. */
export async function measureSteps(page: Page, [untimed, timed]: [Step[] | null, Step[]]) {
  await take(page, untimed ?? []);
  const began = performance.now();
  await take(page, timed);
  const ms = performance.now() - began;
  await page.keyboard.press("Escape");
  await verbs.visit(page, "#");
  await verbs.see(page, "cb-chat:not([hidden]) cb-welcome");
  return { ms };
}
