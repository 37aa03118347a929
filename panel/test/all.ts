// Runs every *.test.ts of this folder in one process, a few at a time, so that they share
// one start of Playwright and one Chromium. Each file also runs by itself.
import { readdirSync } from "node:fs";
import { describe } from "node:test";

const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.ts"));

describe("the panel", { concurrency: 3 }, () => {
  for (const file of files) describe(file, { concurrency: 1 }, () => import(`./${file}`));
});
