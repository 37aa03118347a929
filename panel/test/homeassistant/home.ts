// Chromium in front of the real Home Assistant that addon/e2e/homeassistant has started.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before } from "node:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { sharedShell } from "../support/chromium.ts";
import { desktop } from "../support/rig.ts";

export const home: { core: string; lan: string; slug: string; password: string; control: string } = JSON.parse(
  process.env.HOME_ASSISTANT ?? assert.fail("these tests are started by `make test-homeassistant`"),
);

let browser: Browser;
let faults: string[] = [];

before(async () => {
  browser = await sharedShell.take();
});
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  const found = faults;
  faults = [];
  assert.deepEqual(found, []);
});
after(() => sharedShell.leave(browser));

/** Gives the home, or under cloud/ the scripted cloud, an order. */
export async function order(route: string, body: object = {}): Promise<string> {
  const response = await fetch(`${home.control}/${route}`, { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  assert(response.ok, text);
  return text;
}

export const panelOf = (page: Page) => page.frameLocator("ha-panel-app iframe");

/** Opens a path of Home Assistant in a new browser profile, by way of its login form. */
export async function visit(url: string, user = "owner", options: BrowserContextOptions = desktop): Promise<Page> {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  context.on("weberror", (error) => {
    const stack = String(error.error().stack);
    if (stack.includes("hassio_ingress")) faults.push(stack);
  });
  const page = await context.newPage();
  await page.goto(url);
  await logIn(page, user);
  return page;
}

export async function logIn(page: Page, user: string) {
  await page.locator("input[name=username]").fill(user);
  await page.locator("input[name=password]").fill(home.password);
  await page.keyboard.press("Enter");
  await page.locator("home-assistant-main").waitFor({ state: "attached" });
}

/** Runs a script in Home Assistant's page, with its root element as `app`. */
export function inHome<T>(page: Page, script: string): Promise<T> {
  return page.evaluate<T>(`(async (app) => ${script})(document.querySelector("home-assistant"))`);
}

/** Saves a picture, if SCREENSHOTS names a folder. */
export async function picture(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
}
