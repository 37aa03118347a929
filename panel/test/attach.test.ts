import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { binary, desktop, phone, useRig } from "./support/rig.ts";
import { accessible, answers, button, eventually, picker, prompts, send, sidebar, turnsEnded } from "./support/user.ts";

const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const address = `ws://127.0.0.1:${(probe.address() as AddressInfo).port}`;
probe.close();

const rig = useRig({ signIn: false, flags: ["--attach", address] });
const project = mkdtempSync(join(tmpdir(), "project-"));
const children: ChildProcessWithoutNullStreams[] = [];
after(() => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(project, { recursive: true });
});

function start(program: string, args: string[], env: Record<string, string>) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  children.push(child);
  return child;
}

async function startServer() {
  const only = (folder: string, pattern = /./) =>
    join(folder, readdirSync(folder).find((name) => pattern.test(name)) ?? "");
  const packages = fileURLToPath(new URL("../../addon/codex/node_modules/@openai", import.meta.url));
  const codex = join(only(join(only(packages, /^codex-linux/), "vendor")), "bin/codex");
  const { stderr } = start(codex, ["app-server", "--listen", address], rig.codexEnv);
  await new Promise((listening) =>
    createInterface(stderr).on("line", (line) => line.includes("listening on") && listening(line)),
  );
}

/** Joins the server as an editor does, and returns a way to call it. */
async function secondClient() {
  const { stdin, stdout } = start(binary("codex-bridge"), ["app-server"], { CODEX_APP_SERVER_URL: address });
  const lines = createInterface(stdout)[Symbol.asyncIterator]();
  let id = 0;
  const call = async (method: string, params: object) => {
    stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value ?? assert.fail("the app-server has ended"));
      if (message.id === id && !message.method) return message.result ?? assert.fail(message.error.message);
    }
  };
  await call("initialize", { clientInfo: { name: "editor", version: "1" } });
  return call;
}

test("a second client's turn streams into the panel and is approved there", async () => {
  const page = await rig.open(desktop);
  await page.getByText("The bridge keeps trying").waitFor();
  await startServer();
  await page.getByText("Attached to your server").first().waitFor();
  await page.getByText("under the attached server's own sandbox").waitFor();
  assert.equal(await picker(page, "Mode").count(), 0);

  await rig.script(
    "Paint the hall",
    { kind: "patch", text: "*** Add File: hall.txt\n+blue" },
    { kind: "say", text: "It is ", gate: "dry", rest: "blue now." },
  );
  const call = await secondClient();
  const { thread } = await call("thread/start", { cwd: project, approvalPolicy: "untrusted" });
  await call("turn/start", { threadId: thread.id, input: [{ type: "text", text: "Paint the hall" }] });
  await page.getByRole("link", { name: /^Paint the hall/ }).click();
  await page.getByRole("heading", { name: "Change hall.txt" }).waitFor();
  assert.equal(await button(page, "Terminal").count(), 0);
  await accessible(page, "attach-approval");
  await button(page, "Allow").click();
  await eventually(async () => (await answers(page)).map((text) => text.trim()), ["It is"]);
  await rig.release("dry");
  await turnsEnded(page);
  assert(existsSync(join(project, "hall.txt")));

  await page.getByTitle("Account and status").click();
  await button(page, "Sign out every client").waitFor();
  await accessible(page, "attach-account");
});

test("on a phone, a chat is begun, the server looked up, and a thread continued from the history", async () => {
  const page = await rig.open(phone);
  await send(page, "From the phone");
  await turnsEnded(page);
  await accessible(page, "attach-chat");
  await page.getByRole("link", { name: "Server's rules" }).click();
  await page.getByText("cli_auth_credentials_store").waitFor();
  await accessible(page, "attach-server");

  await sidebar(page);
  await page.getByRole("link", { name: "Codex history" }).click();
  const history = page.getByRole("region", { name: "Codex history" });
  await history.getByRole("link", { name: /^From the phone/ }).waitFor();
  await accessible(page, "history");
  await history.getByRole("searchbox").fill("hall");
  await eventually(() => history.getByRole("link").count(), 1);
  await history.getByRole("link").click();
  await page.getByText("It is blue now.").waitFor();
  await accessible(page, "history-thread");
  await button(page, "Continue").click();
  await eventually(() => prompts(page), ["Paint the hall"]);
});
