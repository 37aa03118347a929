import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** A name that Chromium resolves to loopback, yet does not treat as a secure context. */
export const lanName = "homeassistant.test";

function launch(name: string, ...args: string[]): Promise<Browser> {
  const paths = process.env.PATH?.split(delimiter).map((folder) => join(folder, name));
  return chromium.launch({
    executablePath: paths?.find(existsSync) ?? assert.fail(`${name} is not on PATH: run \`make programs\``),
    args: [`--host-resolver-rules=MAP ${lanName} 127.0.0.1`, "--no-proxy-server", ...args],
  });
}

/** Starts the whole browser, as a user has it. */
export const launchChromium = () => launch("chromium");

let shell: Promise<Browser> | undefined;
let users = 0;

/** One headless shell for all who need it at the same time. It has Chromium's engine, and costs less than half. */
export const sharedShell = {
  take() {
    users++;
    shell ??= launch(
      "chromium-headless-shell",
      "--disable-gpu",
      "--in-process-gpu",
      "--enable-features=NetworkServiceInProcess2",
    );
    return shell;
  },
  async leave(browser: Browser) {
    if (--users > 0) return;
    shell = undefined;
    await browser.close();
  },
};
