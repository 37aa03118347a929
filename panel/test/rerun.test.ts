import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  accessible,
  button,
  composer,
  conversation,
  dialog,
  eventually,
  prompts,
  radio,
  send,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();

for (const [name, device] of Object.entries({ phone, desktop })) {
  test(`a rerun offers to undo files and links to the archived branch, at ${name} size`, async () => {
    const chatId = (await rig.cli("chat", "new", "--workspace", name, "--mode", "auto")).trim();
    const toPath = (file: string) => join(rig.data, "workspaces", name, file);
    await rig.script("Write the plan", { kind: "run", text: "echo codex >plan.md" }, { kind: "say", text: "Written." });
    await rig.script("Add notes", { kind: "run", text: "echo codex >notes.md" }, { kind: "say", text: "Added." });
    await rig.script("Only talk", { kind: "say", text: "Talking." });
    await rig.cli("chat", "send", chatId, "Write the plan");
    await rig.cli("chat", "send", chatId, "Add notes");

    const page = await rig.open(device);
    await page.evaluate(`location.hash = "#chat=${chatId}"`);
    await button(page, "Edit and rerun").first().click();
    const form = dialog(page, "Edit and rerun");
    await page.getByLabel("Edited text").fill("Only talk");
    await radio(page, "Undo the changes").check();
    await accessible(page, "rerun-files");

    await writeFile(toPath("plan.md"), "mine\n");
    await button(page, "Rerun").click();
    await form.getByText("Conflict: It has changed since.").waitFor();
    assert.equal(existsSync(toPath("notes.md")), true);
    await radio(page, "Undo, but keep conflicts").check();
    await accessible(page, "rerun-conflict");
    await button(page, "Rerun").click();
    await eventually(() => prompts(page), ["Only talk"]);
    await turnsEnded(page, 1);
    assert.equal(existsSync(toPath("notes.md")), false);
    assert.equal(await readFile(toPath("plan.md"), "utf8"), "mine\n");
    await accessible(page, "rerun-link");

    await page.getByRole("link", { name: "see the earlier version" }).click();
    await eventually(() => prompts(page), ["Write the plan", "Add notes"]);
    await page.getByText("This chat is archived.").waitFor();
    await button(page, "Redo").waitFor();
    await accessible(page, "rerun-branch");
    await button(page, "Redo").click();
    await dialog(page, "Redo this turn's changes?").getByRole("button", { name: "Redo" }).click();
    await eventually(async () => existsSync(toPath("notes.md")), true);
  });
}

test("Retry sends the turn's steering messages too", async () => {
  await rig.script("Paint the wall", { kind: "say", text: "Painting", gate: "never" });
  await rig.script("Use blue", { kind: "fail", status: 400, item: { message: "The model is resting." } });
  const page = await rig.open();
  await send(page, "Paint the wall");
  await conversation(page).getByText("Painting").waitFor();
  await composer(page).fill("Use blue");
  await button(page, "Steer").click();
  await conversation(page).getByText("The model is resting.").waitFor();

  await rig.script("Paint the wall", { kind: "say", text: "Painted." });
  await button(page, "Retry").click();
  await turnsEnded(page, 2);
  assert.deepEqual(await prompts(page), ["Paint the wall", "Use blue", "Paint the wall\n\nUse blue"]);
});
