import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { useRig } from "./support/rig.ts";
import {
  answers,
  button,
  choose,
  composer,
  conversation,
  eventually,
  picker,
  prompts,
  send,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();

test("one chat is live in two tabs, and the first answer to an approval settles both", async () => {
  await rig.script(
    "two tabs",
    { kind: "run", text: "touch declined" },
    { kind: "say", text: "First half, ", gate: "tabs", rest: "second half." },
  );
  const one = await rig.open();
  await send(one, "two tabs");
  const two = await one.context().newPage();
  await two.goto(one.url());
  await one.getByRole("img", { name: "Waiting for you" }).waitFor();
  await button(two, "Decline").click();
  await button(one, "Decline").waitFor({ state: "hidden" });
  for (const page of [one, two]) await eventually(() => answers(page), ["First half, "]);
  await rig.release("tabs");
  for (const page of [one, two]) await eventually(() => answers(page), ["First half, second half."]);
  assert(!existsSync(join(rig.data, "workspaces/default/declined")));
});

test("Stop keeps the partial answer and the draft, and pauses the queue until it is resumed", async () => {
  await rig.script("go on for ever", { kind: "say", text: "So far", gate: "never", rest: " and no further" });
  const page = await rig.open();
  await send(page, "go on for ever");
  await eventually(() => answers(page), ["So far"]);
  await send(page, "unwanted");
  await send(page, "wanted");
  await button(page, "Remove from the queue: unwanted").click();
  await composer(page).fill("my draft");
  await button(page, "Stop").click();
  await conversation(page)
    .getByText(/^Stopped/)
    .waitFor();
  await button(page, "Resume").click();
  await turnsEnded(page, 2);
  assert.deepEqual(await prompts(page), ["go on for ever", "wanted"]);
  assert.equal((await answers(page))[0], "So far");
  assert.equal(await composer(page).inputValue(), "my draft");
});

test("a patch shows as a diff before and after approval, in a new workspace", async () => {
  await rig.script(
    "write the list",
    { kind: "patch", text: "*** Add File: 50% #1 café?.txt\n+milk\n+<b>eggs</b>" },
    { kind: "patch", text: "*** Update File: 50% #1 café?.txt\n@@\n-milk\n+tea" },
    { kind: "say", text: "Written." },
  );
  const page = await rig.open();
  await picker(page, "Workspace").selectOption("New workspace…");
  await page.getByLabel("Name of the new workspace").fill("kitchen");
  await send(page, "write the list");
  await eventually(() => page.locator("cb-approval .added .plain").allTextContents(), ["milk", "<b>eggs</b>"]);
  await button(page, "Allow all this turn").click();
  await turnsEnded(page);
  await page.getByText("Changed 50% #1 café?.txt").last().click();
  await eventually(
    () => page.locator("cb-step :is(.removed, .added) :is(.sign, .plain)").allTextContents(),
    ["−", "milk", "+", "tea"],
  );
  assert.equal(await readFile(join(rig.data, "workspaces/kitchen/50% #1 café?.txt"), "utf8"), "tea\n<b>eggs</b>\n");
});

test("a failed turn says why and can be retried, and the chat exports", async () => {
  await rig.script("flaky", { kind: "fail", status: 400, item: { message: "The model is resting." } });
  const page = await rig.open();
  await send(page, "flaky");
  await conversation(page).getByText("The model is resting.").waitFor();
  await page.getByRole("link", { name: "flaky" }).getByRole("img", { name: "Failed" }).waitFor();
  await rig.script("flaky", { kind: "say", text: "Rested." });
  await button(page, "Retry").click();
  await turnsEnded(page, 2);
  assert.deepEqual(await prompts(page), ["flaky", "flaky"]);

  const [download] = await Promise.all([page.waitForEvent("download"), choose(page, "Chat actions", "Export")]);
  assert.match(await readFile(await download.path(), "utf8"), /Rested\./);
});

test("a reload with half a message keeps the chat, the draft and the running turn", async () => {
  await rig.script("take your time", { kind: "say", text: "Busy", gate: "reload" });
  const page = await rig.open();
  await send(page, "take your time");
  await composer(page).fill("half a mess");
  await page.reload();
  await button(page, "Stop").waitFor();
  await eventually(() => answers(page), ["Busy"]);
  assert.equal(await composer(page).inputValue(), "half a mess");

  await page.getByRole("link", { name: "New chat" }).click();
  await eventually(() => composer(page).inputValue(), "");
  await page.goBack();
  await eventually(() => composer(page).inputValue(), "half a mess");
  await rig.release("reload");
  await turnsEnded(page);
});

test("Enter sends nothing when it confirms an input-method candidate, is shifted, or has no text", async () => {
  const page = await rig.open();
  const field = composer(page);
  await field.press("Enter");
  await field.fill("日本");
  await field.dispatchEvent("compositionstart");
  await field.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  // Safari ends the composition first, then reports the key with isComposing unset.
  await field.dispatchEvent("compositionend", { data: "日本" });
  await field.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await field.press("Shift+Enter");
  await field.pressSequentially("語");
  await field.press("Enter");
  await turnsEnded(page);
  assert.deepEqual(await prompts(page), ["日本\n語"]);
});

test("a message that is too large is refused and kept", async () => {
  const page = await rig.open();
  const text = `${"x".repeat(1023)} `.repeat(513);
  await composer(page).fill(text);
  await composer(page).press("Enter");
  await page.locator("cb-alert", { hasText: "512" }).waitFor();
  assert.equal(await composer(page).inputValue(), text);
});

test("the address of an unknown chat says so", async () => {
  const page = await rig.open();
  await page.goto(`${rig.url}#chat=unknown`);
  await page.getByRole("link", { name: "Start a new chat" }).click();
  await composer(page).waitFor();
});
