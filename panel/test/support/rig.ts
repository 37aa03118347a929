// The built bridge with real Codex, the scripted cloud behind it, and Chromium in front.
import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core";
import { sharedShell } from "./chromium.ts";
import { patience } from "./user.ts";

export const phone = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };
export const desktop = { viewport: { width: 1280, height: 800 } };

/** One step of a model script; see package codextest. */
export type Step = { kind: string; text?: string; [option: string]: unknown };

/** A request that reached the model. */
export interface ModelRequest {
  model: string;
  effort: string;
  prompt: string;
  outputs: string[];
  body: Record<string, unknown>;
}

export interface Setting {
  signIn?: boolean;
  /** Added to `serve`, and to its environment. */
  flags?: string[];
  env?: Record<string, string>;
  models?: object[];
  /** Switches the home tools on, in the demo home. */
  home?: boolean;
}

export class Rig {
  /** The bridge's own address. */
  url = "";
  data = "";
  /** The variables with which a Codex of the user's own is signed in to the scripted cloud. */
  codexEnv: Record<string, string> = {};
  private folder = "";
  private control = "";
  private browser?: Browser;
  private contexts: BrowserContext[] = [];
  private readonly children: ChildProcess[] = [];
  private faults: string[] = [];

  async start({ signIn = true, flags: extraFlags = [], env = {}, models = [], home = false }: Setting = {}) {
    this.folder = await mkdtemp(join(tmpdir(), "codex-bridge-panel-"));
    await chmod(this.folder, 0o711); // under root, Codex runs as another user
    this.data = join(this.folder, "data");
    const cloud = JSON.parse(await this.launch("demo", ["cloud"], {}, /^\{.*/));
    this.control = cloud.control;
    this.codexEnv = Object.fromEntries(cloud.codexEnv.map((entry: string) => entry.split("=")));
    if (models.length) await this.cloud("models", { models });
    const flags = ["--data", this.data, "--listen", "127.0.0.1:0", "--cloud-url", cloud.url, "--cloud-ca", cloud.ca];
    if (home) flags.push("--enable-home-tools", "--home-url", cloud.home);
    this.url = await this.launch(
      "codex-bridge",
      ["serve", ...flags, ...extraFlags],
      home ? { ...env, CODEX_BRIDGE_HOME_TOKEN: cloud.homeToken } : env,
      /http:\/\/127\S+(?=#pair=)/,
    );
    this.browser = await sharedShell.take();
    if (signIn) await this.cli("login");
  }

  async stop() {
    if (this.browser) await sharedShell.leave(this.browser);
    for (const child of this.children.toReversed()) {
      if (child.kill()) await once(child, "exit");
    }
    await rm(this.folder, { recursive: true, force: true });
  }

  /** Closes a test's pages, and fails it if one of them threw or broke the content security policy. */
  async closePages() {
    for (const context of this.contexts.splice(0)) await context.close();
    const { faults } = this;
    this.faults = [];
    assert.deepEqual(faults, []);
  }

  /** Opens a blank page in a browser profile of its own. */
  async blankPage(options: BrowserContextOptions = desktop): Promise<Page> {
    assert(this.browser, "the rig has not started");
    const context = await this.browser.newContext({ reducedMotion: "reduce", ...options });
    this.contexts.push(context);
    context.setDefaultTimeout(patience);
    context.on("weberror", (error) => this.faults.push(String(error.error().stack)));
    context.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && this.faults.push(line.text()));
    return context.newPage();
  }

  /** Opens the panel in a newly paired browser. */
  async open(options: BrowserContextOptions = desktop, url = this.url): Promise<Page> {
    const page = await this.blankPage(options);
    await page.goto(url + (await this.pairingHash()));
    await page.getByRole("heading", { name: "New chat" }).waitFor();
    return page;
  }

  async pairingHash(): Promise<string> {
    return /#pair=\S+/.exec(await this.cli("pair"))?.[0] ?? assert.fail("`pair` printed no link");
  }

  async cli(...args: string[]): Promise<string> {
    return (await promisify(execFile)(binary("codex-bridge"), [...args, "--data", this.data], { maxBuffer: 1 << 26 }))
      .stdout;
  }

  /** Gives the scripted cloud an order. */
  async cloud(route: string, body: object = {}) {
    const response = await fetch(`${this.control}/${route}`, { method: "POST", body: JSON.stringify(body) });
    assert(response.ok, await response.text());
  }

  async cloudSaw<T>(route: "requests" | "counts"): Promise<T> {
    return (await fetch(`${this.control}/${route}`)).json();
  }

  /** The last request whose prompt holds some text, and all of it as JSON. */
  async sent(prompt: string): Promise<ModelRequest & { whole: string }> {
    const request = (await this.cloudSaw<ModelRequest[]>("requests")).findLast((request) =>
      request.prompt.includes(prompt),
    );
    assert(request, `the model was never sent "${prompt}"`);
    return { ...request, whole: JSON.stringify(request.body) };
  }

  /** Runs a chat's turns from the command line, which leaves it read, and returns its id. */
  async chat(...prompts: string[]): Promise<string> {
    const id = (await this.cli("chat", "new")).trim();
    for (const prompt of prompts) await this.cli("chat", "send", id, prompt);
    return id;
  }

  script(prompt: string, ...steps: Step[]) {
    return this.cloud("script", { prompt, steps });
  }

  release(gate: string) {
    return this.cloud("release", { gate });
  }

  /** Starts a program and returns the first match of a pattern in what it prints. */
  private launch(name: string, args: string[], env: Record<string, string>, pattern: RegExp): Promise<string> {
    const child = spawn(binary(name), args, { env: { ...process.env, ...env } });
    this.children.push(child);
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
    });
    return new Promise((resolve, reject) => {
      child.on("exit", () => reject(new Error(`${name} exited:\n${log}`)));
      createInterface(child.stdout).on("line", (line) => {
        const match = pattern.exec(line);
        if (match) resolve(match[0]);
      });
    });
  }
}

/** Gives a test file one rig. */
export function useRig(setting: Setting = {}): Rig {
  const rig = new Rig();
  before(() => rig.start(setting));
  afterEach(() => rig.closePages());
  after(() => rig.stop());
  return rig;
}

export function binary(name: string): string {
  const path = fileURLToPath(new URL(`../../../bin/${name}`, import.meta.url));
  assert(existsSync(path), `bin/${name} is missing: run \`make tools\``);
  return path;
}
