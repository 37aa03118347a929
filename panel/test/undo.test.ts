import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { startProxy } from "./support/proxy.ts";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, composer, dialog, eventually, radio } from "./support/user.ts";

const rig = useRig();

/** Makes a chat in a workspace of its own. */
async function chatIn(workspace: string, mode = "auto") {
  const id = (await rig.cli("chat", "new", "--workspace", workspace, "--mode", mode)).trim();
  await rig.cli("chat", "rename", id, workspace);
  const path = (name: string) => join(rig.data, "workspaces", workspace, name);
  return { id, path, read: (name: string) => readFile(path(name), "utf8") };
}

const visit = (page: Page, id: string) => page.evaluate(`location.hash = "#chat=${id}"`);

test("a turn's changes are listed, compared, undone and redone", async () => {
  const { id, path, read } = await chatIn("garden");
  await mkdir(path("notes"));
  await writeFile(path("notes/plan.md"), "# Plan\nwater daily\n");
  await writeFile(path("old.txt"), "old\n");
  const command = `sed -i s/daily/weekly/ notes/plan.md; rm old.txt; mkfifo pipe; for n in 1 2 3; do echo $n >"z <b>$n café?.txt"; done`;
  await rig.script("tidy", { kind: "run", text: command }, { kind: "say", text: "Tidied." });
  await rig.cli("chat", "send", id, "tidy");

  const page = await rig.open(phone);
  await visit(page, id);
  const card = page.getByRole("group", { name: "Changed 6 files" });
  await card.getByRole("button", { name: /^notes\/plan.md/ }).click();
  await card.locator(".line.added", { hasText: "water weekly" }).waitFor();
  await button(page, "Show 1 more").click();
  await card.getByText("z <b>3 café?.txt").waitFor();
  await accessible(page, "changes");

  await writeFile(path("notes/plan.md"), "mine\n");
  await button(page, "Undo").click();
  const asking = dialog(page, "Undo this turn's changes?");
  const confirm = asking.getByRole("button", { name: "Undo" });
  await asking.getByText("It has changed since.").waitFor();
  assert.deepEqual(await asking.getByRole("listitem").locator("code").allTextContents(), [
    "notes/plan.md",
    "old.txt",
    ...[1, 2, 3].map((n) => `z <b>${n} café?.txt`),
    "pipe",
  ]);
  assert(await confirm.isDisabled());
  assert(!existsSync(path("old.txt")));
  await radio(page, /^Overwrite/).check();
  await accessible(page, "undo");
  await confirm.click();
  await button(page, "Redo").waitFor();
  assert.deepEqual([await read("notes/plan.md"), await read("old.txt")], ["# Plan\nwater daily\n", "old\n"]);

  await page.setViewportSize(desktop.viewport);
  await accessible(page, "undone");
  await button(page, "Redo").click();
  await dialog(page, "Redo this turn's changes?").getByRole("button", { name: "Redo" }).click();
  await button(page, "Undo").waitFor();
  assert.equal(await read("notes/plan.md"), "mine\n");
  await button(page, "Open notes/plan.md").click();
  await page.getByRole("region", { name: "Files" }).getByText("mine").waitFor();
});

const rows = (page: Page) => page.locator(".xterm-rows");
const shows = (page: Page, text: string | RegExp) => rows(page).filter({ hasText: text }).waitFor();

async function enter(page: Page, line: string) {
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

test("the terminal works behind a proxy, and no input is sent twice", async (t) => {
  const link = await startProxy(t, rig.url);
  const { id, path, read } = await chatIn("shell");
  const page = await rig.open(desktop, link.url);
  await visit(page, id);
  await button(page, "Terminal").click();
  await shows(page, "shell $");
  // The last part asks the screen who it is, which a replay must not have it answer again.
  await enter(
    page,
    String.raw`echo once >>log; printf '\e[38;2;255;160;0m%s\e[0m\n\e[c' "tint$((6 * 7))"; read -sd c; ls -A`,
  );
  const tinted = rows(page).getByText("tint42");
  assert.equal(await tinted.evaluate((span) => getComputedStyle(span).color), "rgb(255, 160, 0)");
  await shows(page, ".agents");
  await accessible(page, "terminal");

  await enter(page, "cat >typed");
  await eventually(async () => existsSync(path("typed")), true);
  link.cut();
  await page.getByText("Typing is not sent meanwhile").waitFor();
  await enter(page, "lost");
  link.down = false;
  // The cut may have swallowed the receipt for the last line.
  await page.getByText(/Shift\+Esc moves the focus out|some input may not have arrived/).waitFor();
  await tinted.waitFor();
  const paste = "a line of a long paste, é\n".repeat(5000);
  await page.locator(".xterm-helper-textarea").evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, paste);
  await eventually(async () => (await read("typed")) === paste, true);
  await page.keyboard.press("Control+C");
  assert.equal(await read("log"), "once\n");

  await page.keyboard.press("Shift+Escape");
  assert(await composer(page).evaluate((field) => field.matches(":focus")));
  await button(page, "Terminal").click();
  await page.setViewportSize({ width: 1600, height: 500 });
  await button(page, "Terminal").click();
  await eventually(async () => (await rows(page).locator("> div").count()) < 25, true);
  await eventually(async () => {
    // Until the old output has been replayed, typing is not sent.
    await enter(page, 'echo "rows: $(stty size)"');
    return (await rows(page).innerText()).includes(`rows: ${await rows(page).locator("> div").count()} `);
  }, true);

  await rig.cli("chat", "set", id, "--mode", "observe");
  await page.getByText("this chat is in Observe mode").waitFor();
});

test("a phone has the keys that its keyboard lacks", async () => {
  const { id, path } = await chatIn("phone");
  await writeFile(path("completed-name"), "");
  const page = await rig.open(phone);
  await visit(page, id);
  await choose(page, "Chat actions", "Terminal");
  await shows(page, "phone $");
  await page.keyboard.insertText("ls comp");
  await button(page, "Tab").tap();
  await shows(page, "ls completed-name");
  await enter(page, "; cat -v");
  await shows(page, /cat -v\s*completed-name/);
  for (const key of ["Esc", "Left", "Down", "Up", "Right"]) await button(page, key).tap();
  await shows(page, "^[^[[D^[[B^[[A^[[C");
  await button(page, "Ctrl").tap();
  await accessible(page, "terminal");
  await page.keyboard.insertText("c");
  await shows(page, /\^C\s*phone \$/);

  await page.reload();
  await choose(page, "Chat actions", "Terminal");
  await shows(page, /\^C\s*phone \$/);
  await enter(page, "exit 0");
  await page.getByText("The shell has exited.").waitFor();
  await button(page, "New terminal").click();
  await button(page, "Close terminal").click();
  await composer(page).waitFor();
});
