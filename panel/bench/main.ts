// The browser's half of `make bench`; addon/cmd/bench starts it with a pairing link.
// Each line on stdin names a measure and its input, and is answered with the figures as a line of JSON.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import type { Page } from "playwright-core";
import { firstLoadGzipBytes } from "../test/support/bundle.ts";
import { launchChromium } from "../test/support/chromium.ts";
import { desktop } from "../test/support/rig.ts";
import { measureAnswer } from "./answer.ts";
import { measureScroll } from "./scroll.ts";
import { measureSteps } from "./steps.ts";

const measures = {
  firstLoad: async () => ({ gzipBytes: firstLoadGzipBytes() }),
  answer: measureAnswer,
  scroll: measureScroll,
  steps: measureSteps,
} satisfies Record<string, (page: Page, input: never) => Promise<Record<string, number>>>;

const browser = await launchChromium();
try {
  const page = await browser.newPage(desktop);
  const faults: Error[] = [];
  page.on("pageerror", (error) => faults.push(error));
  await page.goto(process.argv[2] ?? assert.fail("give a pairing link"));
  await page.locator("cb-welcome").waitFor();
  for await (const line of createInterface(process.stdin)) {
    const [name, input]: [keyof typeof measures, never] = JSON.parse(line);
    const figures = await measures[name](page, input);
    assert.deepEqual(faults, []);
    console.log(JSON.stringify(figures));
  }
} finally {
  await browser.close();
  process.stdin.destroy();
}
