import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { token } from "../src/data/token.ts";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, dialog, eventually, picker } from "./support/user.ts";

const rig = useRig();

const getPath = (...parts: string[]) => join(rig.data, "workspaces", ...parts);
const readText = (path: string, encoding: BufferEncoding = "utf8") =>
  readFile(getPath(path), encoding).catch(() => "missing");
const openEntry = (page: Page, name: string) => page.locator("cb-files .name").getByText(name, { exact: true }).click();
const getCells = (page: Page) => page.getByRole("group", { name: "Preview" }).locator("th, td").allTextContents();

async function openWorkspace(name: string, files: Record<string, string | Buffer>, screen: BrowserContextOptions) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(getPath(name, path)), { recursive: true });
    await writeFile(getPath(name, path), content);
  }
  const page = await rig.open(screen);
  await page.goto(`${rig.url}#workspaces=${token(name)}`);
  return page;
}

for (const [device, screen] of Object.entries({ desktop, phone })) {
  test(`on a ${device}, a file and a workspace are restored from the trash, and what does not fit needs a second confirmation`, async () => {
    const name = `Q2 [${device}] 🏠`;
    const page = await openWorkspace(name, { "plan.md": "old", "huge.bin": "", "report.txt": "moved" }, screen);
    await choose(page, "Actions for report.txt", "Rename");
    await page.getByRole("dialog").getByLabel("Name", { exact: true }).fill("archive/");
    await button(page, "Rename").click();
    await eventually(() => readText(`${name}/archive/report.txt`), "moved");

    await truncate(getPath(name, "huge.bin"), 3 * 2 ** 30);
    await choose(page, "Actions for huge.bin", "Delete");
    await button(page, "Delete").click();
    await dialog(page, "Delete for good?").getByText("larger than the trash").waitFor();
    await accessible(page, "trash-too-large");
    assert(existsSync(getPath(name, "huge.bin")));
    await button(page, "Delete for good").click();
    await eventually(async () => existsSync(getPath(name, "huge.bin")), false);

    await choose(page, "Actions for plan.md", "Delete");
    await button(page, "Delete").click();
    await eventually(() => readText(`${name}/plan.md`), "missing");
    await writeFile(getPath(name, "plan.md"), "new");
    await mkdir(getPath("Taxes "), { recursive: true });
    await page.getByRole("link", { name: "All workspaces" }).click();
    await page.getByText("cannot begin or end with a space").waitFor();
    await accessible(page, "workspaces-unusable");
    await choose(page, `Actions for ${name}`, "Delete");
    await button(page, "Delete").click();
    await page.getByRole("link", { name: "Trash" }).click();
    await button(page, `Restore ${name}`).waitFor();
    await accessible(page, "trash");
    await button(page, `Restore ${name}`).click();
    await page.getByText(`Restored the workspace ${name}.`).waitFor();
    await button(page, `Restore ${name}`).waitFor({ state: "detached" });
    await page.locator('button[aria-disabled="false"]').getByText("Restore").click();
    await page.getByText(`Restored as plan (2).md in ${name}`).waitFor();
    assert.deepEqual([await readText(`${name}/plan.md`), await readText(`${name}/plan (2).md`)], ["new", "old"]);

    await rig.cli("file", "delete", "plan.md", "--workspace", name, "--yes");
    await button(page, "Empty trash").click();
    await button(page, "Delete for good").click();
    await page.getByText("The trash is empty.").waitFor();
  });

  test(`on a ${device}, an encoding and a separator are previewed, chosen and remembered`, async () => {
    const name = `legacy ${device}`;
    const rooms = Buffer.from("Dom 2026\r\nPok\xf3j;Temperatura\r\n\xa3azienka;21,5\r\n", "latin1");
    const page = await openWorkspace(name, { "rooms.csv": rooms }, { ...screen, locale: "pl-PL" });
    await openEntry(page, "rooms.csv");
    await page.getByText("Line 2 of this file is not valid UTF-8").waitFor();
    await accessible(page, "encoding-unknown");
    assert.equal(
      await picker(page, "Encoding").locator("option:enabled").first().textContent(),
      "Windows-1250 (Central European)",
    );
    await picker(page, "Encoding").selectOption("Windows-1252");
    await eventually(() => getCells(page), ["Pokój", "Temperatura", "£azienka", "21,5"]);
    await picker(page, "Encoding").selectOption("Windows-1250");
    await eventually(() => getCells(page), ["Pokój", "Temperatura", "Łazienka", "21,5"]);
    assert.equal(await page.locator("caption").textContent(), "Dom 2026");
    assert.equal(await picker(page, "Separator").inputValue(), ";");
    await accessible(page, "encoding-preview");
    await button(page, "Use for this workspace").click();
    await button(page, "Use for this workspace").waitFor({ state: "detached" });
    await picker(page, "Separator").selectOption({ label: "None (one column)" });
    await page.reload();
    await openEntry(page, "rooms.csv");
    await eventually(() => getCells(page), ["Dom 2026", "Pokój;Temperatura", "Łazienka;21,5"]);
    await button(page, "Edit").click();
    await page.getByLabel("Text of rooms.csv").fill("Łódź\n");
    await button(page, "Save").click();
    await eventually(() => readText(`${name}/rooms.csv`, "latin1"), "\xa3\xf3d\x9f\r\n");
  });
}

test("unsaved text survives a reload in the file, instructions and skill editors", async () => {
  const page = await openWorkspace("drafts", { "a.txt": "one\n" }, phone);
  await openEntry(page, "a.txt");
  await button(page, "Edit").click();
  await page.getByLabel("Text of a.txt").fill("typed\n");
  await page.reload();
  await page.getByText("Unsaved edit").waitFor();
  await accessible(page, "files-unsaved");
  await writeFile(getPath("drafts/a.txt"), "newer\n");
  await openEntry(page, "a.txt");
  await button(page, "Save").click();
  await button(page, "Replace it with mine").click();
  await eventually(() => readText("drafts/a.txt"), "typed\n");
  await page.getByText("Saved", { exact: true }).waitFor();
  await page.reload();
  await openEntry(page, "a.txt");
  await button(page, "Edit").waitFor();

  await page.goto(`${rig.url}#skills`);
  const textarea = page.getByRole("dialog").locator("textarea");
  const nameInput = page.getByRole("dialog").getByLabel("Name", { exact: true });
  await button(page, "Write Global instructions").click();
  await textarea.fill("Answer in Dutch.");
  await page.reload();
  await button(page, "New skill").click();
  await nameInput.fill("Weekly report");
  await page.reload();
  await button(page, "New skill").click();
  await eventually(() => nameInput.inputValue(), "Weekly report");
  await accessible(page, "skill-draft");
  await button(page, "Cancel").click();
  await button(page, "Discard").click();
  await button(page, "Write Global instructions").click();
  await button(page, "Save").click();
  await page.locator("cb-instructions").getByText("Answer in Dutch.").waitFor();
  await button(page, "New skill").click();
  assert.equal(await nameInput.inputValue(), "");
});

test("an upload of several files continues after its workspace is renamed elsewhere", async () => {
  const page = await openWorkspace("before", { "a.txt": "" }, desktop);
  await page.route(`**/files?path=${token("second.txt")}&*`, async (route) => {
    await rig.cli("workspace", "rename", "before", "after");
    await route.continue();
  });
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    choose(page, "Upload or create", "Upload files"),
  ]);
  const names = ["first.txt", "second.txt", "third.txt"];
  await chooser.setFiles(names.map((name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) })));
  await eventually(() => Promise.all(names.map((name) => readText(`after/${name}`))), names);
});

test("the diff of a file that is not UTF-8 names the cause and previews an encoding", async () => {
  const id = (await rig.cli("chat", "new", "--workspace", "diffs", "--mode", "auto")).trim();
  await rig.script(
    "write rooms",
    { kind: "run", text: "printf '\\243azienka\\n' > rooms.txt" },
    { kind: "say", text: "Done." },
  );
  await rig.cli("chat", "send", id, "write rooms");
  const page = await rig.open(phone);
  await page.goto(`${rig.url}#chat=${id}`);
  await page.getByRole("button", { name: /^rooms.txt/ }).click();
  await page.getByText("Line 1 of this file is not valid UTF-8").waitFor();
  await picker(page, "Encoding").selectOption("Windows-1250");
  await page.locator(".line.added", { hasText: "Łazienka" }).waitFor();
  await accessible(page, "diff-encoding");
  await button(page, "Use for this workspace").click();
  await eventually(async () => (await rig.cli("chat", "changes", id, "--diff")).includes("+Łazienka"), true);
});
