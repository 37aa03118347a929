import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { pdf, png } from "./support/documents.ts";
import { startProxy } from "./support/proxy.ts";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  accessible,
  button,
  choose,
  composer,
  conversation,
  eventually,
  picker,
  radio,
  send,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();
const odd = "50% #1 café?.txt";

const on = (...path: string[]) => join(rig.data, "workspaces", ...path);
const text = (...path: string[]) => readFile(on(...path), "utf8").catch(() => "missing");
const browser = (page: Page) => page.locator("cb-files");
const names = (page: Page) => browser(page).locator(".name").allTextContents();
const enter = (page: Page, name: string) => browser(page).locator(".name").getByText(name, { exact: true }).click();
const up = (page: Page) => button(page, "Up one folder").click();
const preview = (page: Page) => page.getByRole("group", { name: "Preview" });

async function plant(workspace: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(on(workspace, path)), { recursive: true });
    await writeFile(on(workspace, path), content);
  }
}

/** Opens a new chat in the workspace, with the pane beside it. */
async function openFiles(workspace: string, screen = desktop, url = rig.url): Promise<Page> {
  const id = (await rig.cli("chat", "new", "--workspace", workspace)).trim();
  const page = await rig.open(screen, url);
  await page.goto(`${url}#chat=${id}`);
  await button(page, "Files").click();
  return page;
}

async function upload(page: Page, entry: string, files: Parameters<Page["setInputFiles"]>[1]) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose(page, "Upload or create", entry)]);
  await chooser.setFiles(files);
}

/** Drags files and folders in from the machine's own disk. */
async function drop(page: Page, selector: string, ...files: string[]) {
  const { x = 0, y = 0 } = (await page.locator(selector).boundingBox()) ?? {};
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: x + 100,
      y: y + 100,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

async function answer(page: Page, name: string, verb: string) {
  await page.getByRole("dialog").getByLabel("Name", { exact: true }).fill(name);
  await button(page, verb).click();
}

test("files are uploaded, made, renamed, downloaded and deleted under a path prefix, and none is overwritten unasked", async (t) => {
  const proxy = await startProxy(t, rig.url);
  const page = await openFiles("shed #2", desktop, proxy.url);
  await browser(page).getByText("Nothing is here yet").waitFor();
  const note = (content: string) => ({ name: odd, mimeType: "text/plain", buffer: Buffer.from(content) });
  await upload(page, "Upload files", note("first"));
  await eventually(() => names(page), [odd]);
  await upload(page, "Upload files", [note("second"), note("third")]);
  await radio(page, "Skip it").waitFor();
  await accessible(page, "files-taken");
  await button(page, "Continue").click();
  await eventually(() => text("shed #2", "50% #1 café? (2).txt"), "second");
  assert.equal(await text("shed #2", odd), "first");
  await radio(page, "Skip it").waitFor({ state: "detached" });
  await radio(page, "Replace it").check();
  await button(page, "Continue").click();
  await eventually(() => text("shed #2", odd), "third");

  await plant(".source", { "trip/day 1/a.txt": "a", "trip/b.txt": "b", "maps/c.txt": "c" });
  await mkdir(on(".source/maps/empty"));
  await upload(page, "Upload a folder", on(".source/trip"));
  await drop(page, "cb-files", on(".source/maps"));
  await eventually(
    async () => [
      await text("shed #2/trip/day 1/a.txt"),
      await text("shed #2/maps/c.txt"),
      existsSync(on("shed #2/maps/empty")),
    ],
    ["a", "c", true],
  );

  await choose(page, "Upload or create", "New folder");
  await answer(page, "old", "Create");
  await button(page, "New file").click();
  await answer(page, "list.md", "Create");
  await page.getByLabel("Text of list.md").fill("# Seeds");
  await page.getByLabel("Text of list.md").press("Control+S");
  await eventually(() => text("shed #2/old/list.md"), "# Seeds");
  await button(page, "Done").click();
  await preview(page).getByRole("heading", { name: "Seeds" }).waitFor();
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["pasted"], "paste.txt"));
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await eventually(() => text("shed #2/old/paste.txt"), "pasted");
  await button(page, "shed #2").click();

  await choose(page, `Actions for ${odd}`, "Rename");
  await answer(page, "trip", "Rename");
  await page.getByRole("dialog").getByText('"trip" already exists.').waitFor();
  await answer(page, `old/${odd}`, "Rename");
  await choose(page, "Actions for maps", "Delete");
  await button(page, "Delete").click();
  await eventually(() => names(page), ["old", "trip", "50% #1 café? (2).txt"]);
  await accessible(page, "files-list");
  await page.getByRole("searchbox").fill("OLD cafe");
  await eventually(() => names(page), [`old/${odd}`]);
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    choose(page, `Actions for old/${odd}`, "Download"),
  ]);
  assert.match(saved.suggestedFilename(), /^50% #1 café.\.txt$/);
  assert.equal(await readFile(await saved.path(), "utf8"), "third");
});

test("a 40 MB upload is a POST, shows its progress and arrives whole; a cancelled one leaves nothing", async () => {
  const content = randomBytes(40_000_000);
  await plant(".source", { "film.bin": content });
  await plant("large", { "a.txt": "" });
  const page = await openFiles("large", phone);
  const session = await page.context().newCDPSession(page);
  const throttle = (uploadThroughput: number) =>
    session.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  const methods: string[] = [];
  page.on("request", (request) => request.url().includes("size=4") && methods.push(request.method()));
  const partWay = () =>
    eventually(
      () => page.getByRole("progressbar").evaluate((bar: HTMLProgressElement) => bar.position > 0 && bar.position < 1),
      true,
    );
  await throttle(500_000);
  await upload(page, "Upload files", on(".source/film.bin"));
  await partWay();
  await accessible(page, "files-upload");
  await button(page, "Cancel the upload").click();
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await eventually(() => readdir(on("large")), ["a.txt"]);
  await throttle(-1);
  await upload(page, "Upload files", on(".source/film.bin"));
  await eventually(() => names(page), ["a.txt", "film.bin"]);
  assert(content.equals(await readFile(on("large/film.bin"))));
  assert.deepEqual(methods, ["GET", "POST", "GET", "POST"]);
});

test("text, Markdown, CSV, images and PDF are previewed, and nothing in a file runs", async () => {
  const script = "<script>localStorage.owned = 1; alert(1)</script>";
  await plant("docs", {
    "prices.csv": Buffer.from('Café;Preis\r\n"Crème; brûlée";1,5\r\nThé;2,25\r\n', "latin1"),
    "guide/intro.md": `# Intro\n\nSee [the prices](../prices.csv). ${script} ![x](https://example.invalid/x.png)`,
    "page.html": script,
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)">${script}</svg>`,
    "fake.png": `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`,
    "dot.png": png,
    "manual.pdf": pdf(30),
    "endless.pdf": pdf(1001),
    "broken.pdf": script,
    "data.bin": Buffer.from([1, 0, 0, 0, 255, 7]),
    "long.txt": "x".repeat((512 << 10) + 1),
  });
  const page = await openFiles("docs");
  const effects: string[] = [];
  page.on("dialog", (shown) => effects.push(shown.type()));
  page.on("request", (request) => request.url().startsWith(rig.url) || effects.push(request.url()));
  await enter(page, "guide");
  await enter(page, "intro.md");
  await preview(page).getByRole("link", { name: "the prices" }).click();
  await picker(page, "Encoding").selectOption("Windows-1252");
  await eventually(
    () => preview(page).locator("th, td").allTextContents(),
    ["Café", "Preis", "Crème; brûlée", "1,5", "Thé", "2,25"],
  );
  await accessible(page, "files-csv");
  for (const [name, shown] of Object.entries({
    "page.html": script,
    "logo.svg": script,
    "fake.png": "is not a PNG",
    "endless.pdf": "up to 1,000 pages",
    "broken.pdf": "is not a PDF",
    "long.txt": "up to 512 KiB",
    "data.bin": "This file is not text",
  })) {
    await up(page);
    await enter(page, name);
    await browser(page).getByText(shown).waitFor();
  }
  await browser(page).getByRole("link", { name: "Download" }).waitFor();
  await up(page);
  await enter(page, "dot.png");
  await eventually(
    () =>
      preview(page)
        .getByRole("img")
        .evaluate((image: HTMLImageElement) => image.naturalWidth),
    1,
  );

  await up(page);
  await enter(page, "manual.pdf");
  const sheet = (n: number) => page.getByRole("group", { name: `Page ${n} of 30` });
  await eventually(() => sheet(1).textContent(), "Chapter 1");
  const corner = await sheet(1)
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => [...(canvas.getContext("2d")?.getImageData(2, 2, 1, 1).data ?? [])]);
  assert.deepEqual(corner, [0, 0, 255, 255]);
  await accessible(page, "files-pdf");
  await sheet(30).scrollIntoViewIfNeeded();
  await eventually(() => Promise.all([sheet(1).textContent(), sheet(30).textContent()]), ["", "Chapter 30"]);

  for (const name of ["page.html", "logo.svg", "fake.png"]) {
    const query = `?path=${Buffer.from(name).toString("base64url")}`;
    const tab = await page.context().newPage();
    tab.on("dialog", (shown) => effects.push(shown.type()));
    await assert.rejects(tab.goto(`${rig.url}api/workspaces/ZG9jcw/download${query}`), /Download is starting/);
    assert.equal((await page.request.get(`${rig.url}api/workspaces/ZG9jcw/picture${query}`)).status(), 409);
  }
  assert.deepEqual([effects, await page.evaluate(() => localStorage.getItem("owned"))], [[], null]);
});

test("the editor keeps every other byte, outlasts its pane, and reports a conflict", async () => {
  await plant("edits", { "a.txt": "\ufeffone\r\ntwo\nthree\r\n" });
  const page = await openFiles("edits", phone);
  const field = page.getByLabel("Text of a.txt");
  await enter(page, "a.txt");
  await button(page, "Edit").click();
  await field.fill("one\ntwo\ntrois é\n");
  await button(page, "Files").click();
  await button(page, "Files").click();
  await enter(page, "a.txt");
  await button(page, "Save").click();
  await eventually(() => text("edits/a.txt"), "\ufeffone\r\ntwo\ntrois é\r\n");

  await plant("edits", { "a.txt": "theirs\r\n" });
  await field.fill("mine\n");
  await button(page, "Save").click();
  await page.getByText("This file has changed since you opened it").waitFor();
  await accessible(page, "files-conflict");
  assert.equal(await text("edits/a.txt"), "theirs\r\n");
  await button(page, "Replace it with mine").click();
  await eventually(() => text("edits/a.txt"), "mine\r\n");

  await plant("edits", { "a.txt": "\ufefftheirs again\r\n" });
  await field.fill("mine again\n");
  await button(page, "Save").click();
  await button(page, "Save mine as a copy").click();
  await eventually(() => text("edits/a (2).txt"), "\ufeffmine again\r\n");
  await preview(page).getByText("theirs again").waitFor();
});

test("a workspace is made, given defaults, renamed and deleted, and its chat follows", async () => {
  const page = await rig.open(phone);
  // There is no Home Assistant here, so the stream is made to say that the home tools are on.
  await page.routeWebSocket("**/api/stream", (socket) => {
    socket
      .connectToServer()
      .onMessage((events) => socket.send(String(events).replace('"homeTools":false', '"homeTools":true')));
  });
  await page.goto(`${rig.url}#workspaces`);
  await page.reload();
  await button(page, "New workspace").click();
  await answer(page, "Jardín #1", "Create");
  await choose(page, "Actions for Jardín #1", "Defaults for new chats");
  await picker(page, "Mode").selectOption("observe");
  await picker(page, "Reasoning").selectOption("high");
  await accessible(page, "workspace-defaults");
  await button(page, "Save").click();
  await page.locator("cb-workspaces .tag").getByText("Observe").waitFor();
  await choose(page, "Actions for Jardín #1", "New chat here");
  await eventually(() => picker(page, "Mode").inputValue(), "observe");
  await button(page, "Chart my energy").click();
  assert.equal(await composer(page).inputValue(), "Chart last week's energy.");
  await choose(page, "Add files, plan or set a goal", "Switch the home tools off");
  await button(page, "Chart my energy").waitFor({ state: "detached" });
  await send(page, "hello garden");
  await turnsEnded(page);
  const id = new URL(page.url()).hash.slice("#chat=".length);
  const chat = async () => JSON.parse(await rig.cli("chat", "show", id, "--json"));
  const { workspace, mode, effort, noHome } = await chat();
  assert.deepEqual([workspace, mode, effort, noHome], ["Jardín #1", "observe", "high", true]);

  await plant("Jardín #1", { "beans.txt": "x".repeat(2048) });
  await page.goto(`${rig.url}#workspaces`);
  await choose(page, "Actions for Jardín #1", "Rename");
  await answer(page, "Garden", "Rename");
  const row = page.getByRole("link", { name: /^Garden.*1 file · 2 KiB · 1 chat$/ });
  await row.waitFor();
  await accessible(page, "workspaces");
  await row.click();
  await eventually(() => names(page), ["beans.txt"]);
  await page.getByRole("link", { name: "All workspaces" }).click();
  await choose(page, "Actions for Garden", "Delete");
  await page.getByText("Its 1 chat will move to the archive").waitFor();
  await button(page, "Delete").click();
  await row.waitFor({ state: "detached" });
  const after = await chat();
  assert.deepEqual([after.workspace, after.archived, existsSync(on("Garden"))], ["Garden", true, false]);
  await page.goto(`${rig.url}#`);
  await eventually(() => picker(page, "Workspace").inputValue(), "default");
});

test("the composer offers files and skills and takes dropped files, and an answer's links open files", async () => {
  await plant(".source", { "bill.csv": "new" });
  await plant("default", {
    [`notes/${odd}`]: "tea",
    "bill.csv": "old",
    ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up\n---\nSort by size.",
  });
  const link = `${on("default")}/notes/${encodeURIComponent(odd)}:3`;
  // Codex sends a skill that is called for after the message, so it is what selects the script.
  await rig.script("Sort by size.", { kind: "say", text: `See [the note](${link}) and [the bill](bill.csv).` });
  const page = await rig.open();
  const offers = page.getByRole("listbox", { name: "Suggestions" }).getByRole("option");
  await composer(page).pressSequentially("Read @cafe");
  await eventually(() => offers.count(), 1);
  await accessible(page, "composer-mention");
  await composer(page).press("Enter");
  await composer(page).pressSequentially("for $5 with $ti");
  await offers.getByText("Tidies up").click();
  await drop(page, "cb-chat", on(".source/bill.csv"));
  await eventually(() => composer(page).inputValue(), `Read "notes/${odd}" for $5 with $tidy "bill (2).csv" `);
  assert.deepEqual([await text("default/bill.csv"), await text("default/bill (2).csv")], ["old", "new"]);
  await composer(page).press("Enter");
  await turnsEnded(page);
  await conversation(page).getByRole("link", { name: "the note" }).click();
  await preview(page).getByText("tea").waitFor();
  await conversation(page).getByRole("link", { name: "the bill" }).press("Enter");
  await preview(page).getByText("old").waitFor();
});
