import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { startProxy } from "./support/proxy.ts";
import { desktop, useRig } from "./support/rig.ts";
import {
  answers,
  button,
  composer,
  conversation,
  copied,
  eventually,
  picker,
  prompts,
  send,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();

async function openThroughProxy(t: TestContext) {
  const link = await startProxy(t, rig.url);
  return { link, page: await rig.open(desktop, link.url) };
}

test("over plain HTTP on a LAN name and under a prefix, sending, highlighting and every Copy button work", async (t) => {
  const code = 'if a < b:\n\tprint("&amp;  é")';
  const answer = `Use this:\n\n\`\`\`python\n${code}\n\`\`\``;
  await rig.script("some code", { kind: "run", text: "echo copy me" }, { kind: "say", text: answer });
  const { page } = await openThroughProxy(t);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await picker(page, "Mode").selectOption("auto");
  await send(page, "some code");
  await turnsEnded(page);
  await page.locator(".hljs-keyword").waitFor();
  assert.equal(await copied(page, "Copy code"), code);
  assert.equal(await copied(page, "Copy answer"), answer);
  await conversation(page).getByText("echo copy me").click();
  assert.match(await copied(page, "Copy command"), /echo copy me/);
});

test("when the socket closes normally and the turn ends meanwhile, the answer shows once, with no spinner", async (t) => {
  await rig.script("while away", { kind: "say", text: "Before ", gate: "away", rest: "and after." });
  const { link, page } = await openThroughProxy(t);
  await send(page, "while away");
  await eventually(() => answers(page), ["Before "]);
  link.cut();
  await page.getByText("Reconnecting").waitFor();
  await rig.release("away");
  await eventually(async () => JSON.parse(await rig.cli("chat", "list", "--json"))[0].outcome, "completed");
  link.down = false;
  await turnsEnded(page);
  await eventually(() => answers(page), ["Before and after."]);
  assert.equal(await page.locator(".spinner").count(), 0);
});

test("an approval during an outage says that it failed, stays usable, and applies once", async (t) => {
  await rig.script("count once", { kind: "run", text: "echo once >> count.txt" }, { kind: "say", text: "Counted." });
  const { link, page } = await openThroughProxy(t);
  await send(page, "count once");
  await button(page, "Allow").waitFor();
  link.cut();
  await button(page, "Allow").click();
  await page.getByText("Your answer was not confirmed").waitFor();
  link.down = false;
  await button(page, "Allow").click();
  await turnsEnded(page);
  assert.equal(await readFile(join(rig.data, "workspaces/default/count.txt"), "utf8"), "once\n");
});

test("a message whose receipt is lost can be sent again, after a reload too, and arrives once", async (t) => {
  const { link, page } = await openThroughProxy(t);
  await send(page, "first");
  await turnsEnded(page);
  link.losesReplies = true;
  await composer(page).fill("second");
  await composer(page).press("Enter");
  await page.getByText("HTTP 502").waitFor();
  link.losesReplies = false;
  await page.reload();
  await composer(page).press("Enter");
  await eventually(() => composer(page).inputValue(), "");
  await send(page, "third");
  await eventually(() => prompts(page), ["first", "second", "third"]);
});

test("a dialog that outlasts a move to another chat still acts on its own", async () => {
  const page = await rig.open(desktop);
  await send(page, "the chat to keep");
  await turnsEnded(page);
  const kept = new URL(page.url()).hash;
  await page.evaluate('location.hash = ""');
  await eventually(() => prompts(page), []);
  await send(page, "the chat to rerun");
  await turnsEnded(page);
  await button(page, "Edit and rerun").click();
  await page.getByRole("textbox", { name: "Edited text" }).fill("run afresh");
  await page.evaluate(`location.hash = ${JSON.stringify(kept)}`);
  await button(page, "Rerun").click();
  await eventually(async () => JSON.stringify(await rig.cloudSaw("requests")).includes("run afresh"), true);
  assert.doesNotMatch((await rig.sent("run afresh")).whole, /the chat to/);
  await eventually(() => prompts(page), ["the chat to keep"]);
});
