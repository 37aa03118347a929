// Keeping chats in order and finding them again, for any screen size.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { BrowserContextOptions } from "playwright-core";
import type { Rig } from "../support/rig.ts";
import {
  accessible,
  button,
  choose,
  conversation,
  dialog,
  eventually,
  radio,
  send,
  sidebar,
  turnsEnded,
} from "../support/user.ts";

export function testFinding(rig: Rig, device: BrowserContextOptions) {
  test("a chat is renamed, pinned, archived, restored and, after confirmation, deleted", async () => {
    const id = await rig.chat("An old question");
    await rig.chat("A newer question");
    const page = await rig.open(device);
    await page.goto(`${rig.url}#chat=${id}`);
    await button(page, "Chat actions").click();
    await accessible(page, "chat-menu");
    await page.getByRole("menuitem", { name: "Rename" }).click();
    await page.keyboard.type("Heating");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Heating" }).waitFor();
    await choose(page, "Chat actions", "Pin");
    const chats = await sidebar(page);
    await eventually(() => chats.locator("a.chat").first().getAttribute("title"), "Heating");
    await accessible(page, "sidebar");

    await choose(page, "Actions for Heating", "Archive");
    await chats.getByRole("link", { name: "Heating" }).waitFor({ state: "detached" });
    await button(page, "Archived chats").click();
    await button(page, "Restore Heating").waitFor();
    await accessible(page, "archive");
    await button(page, "Restore Heating").click();
    await page.getByText("This chat is archived").waitFor({ state: "detached" });
    await button(page, "Close").click();

    const listed = async () => (await rig.cli("chat", "list", "--json")).includes(id);
    await choose(page, "Chat actions", "Delete");
    await accessible(page, "delete");
    await button(page, "Cancel").click();
    assert(await listed());
    await choose(page, "Chat actions", "Delete");
    await button(page, "Delete").click();
    await page.getByRole("heading", { name: "What shall we work on?" }).waitFor();
    assert(!(await listed()));
  });

  test("search opens a match deep in an archived chat, highlighted, and the end is one press away", async () => {
    const lines = Array.from({ length: 130 }, (_, n) =>
      n === 30 ? "The **Café** boiler hums at night." : `Reading ${n} is normal.`,
    );
    await rig.script("Check the sensors", ...lines.map((text) => ({ kind: "say", text })));
    await rig.cli("chat", "archive", await rig.chat("Check the sensors"));
    const page = await rig.open(device);
    await (await sidebar(page)).getByRole("button", { name: "Search" }).click();
    await page.getByLabel("Words to find").fill("hums CAFE");
    await page.getByText("Nothing holds all of these words").waitFor();
    await page.getByLabel("Include archived chats").check();
    await eventually(() => page.locator("mark").allTextContents(), ["Café", "hums"]);
    await accessible(page, "search");
    await page.getByLabel("Words to find").press("Enter");

    const inView = (text: string) =>
      conversation(page)
        .getByText(text)
        .evaluate((line) => {
          const { top, bottom } = line.getBoundingClientRect();
          return top > 56 && bottom < innerHeight - 100;
        });
    await eventually(() => page.evaluate(() => [...(CSS.highlights.get("found") ?? [])].map(String)), ["Café", "hums"]);
    await conversation(page).getByText("Reading 0 is").waitFor();
    assert(await inView("boiler hums"));
    await accessible(page, "search-match");
    await button(page, "Go to the latest").click();
    await eventually(() => inView("Reading 129 is"), true);
  });

  test("the inbox lists what asks, failed or is ready, and opening one answers nothing", async () => {
    await rig.script("Restart the pump", { kind: "run", text: "touch pump" });
    await rig.script("Read the meter", { kind: "fail", status: 400, item: { message: "No." } });
    const page = await rig.open(device);
    for (const { id } of await (await page.request.get(`${rig.url}api/inbox`)).json())
      await rig.cli("chat", "read", id);
    for (const text of ["Restart the pump", "Read the meter", "Sum up the week"]) {
      await page.request.post(`${rig.url}api/chats/${await rig.chat()}/messages`, { data: { text } });
    }
    const openInbox = async () => (await sidebar(page)).getByRole("button", { name: "Inbox" }).click();
    const entries = () => dialog(page, "Inbox").getByRole("link");
    const reasons = async () => (await entries().locator(".muted").allInnerTexts()).map((text) => text.trim()).sort();
    await openInbox();
    await eventually(reasons, ["Failed", "Ready to read", "Waiting for you"]);
    await accessible(page, "inbox");
    await Promise.all([
      page.waitForResponse((reply) => reply.request().method() === "PATCH"),
      entries().getByText("Sum up the week").click(),
    ]);
    await openInbox();
    await entries().getByText("Restart the pump").click();
    await button(page, "Allow").waitFor();
    await page.reload();
    await button(page, "Allow").waitFor();
    await openInbox();
    await eventually(reasons, ["Failed", "Waiting for you"]);
    await button(page, "Mark all as read").click();
    await eventually(reasons, ["Waiting for you"]);
    await button(page, "Close").click();
    await button(page, "Stop").click();
  });

  test("Settings keeps a theme, and switches web search off for the next turn", async () => {
    const page = await rig.open(device);
    await send(page, "/model demo-classic");
    await send(page, "with the web");
    await turnsEnded(page);
    assert.match((await rig.sent("with the web")).whole, /"type":"web_search"/);
    await (await sidebar(page)).getByRole("button", { name: "Settings" }).click();
    const search = page.getByRole("switch", { name: "Web search" });
    await search.click();
    await eventually(() => search.isChecked(), false);
    await accessible(page, "settings");
    await radio(page, "Midnight").check();
    await page.reload();
    await send(page, "without the web");
    await turnsEnded(page, 2);
    assert.doesNotMatch((await rig.sent("without the web")).whole, /"type":"web_search"/);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(18, 26, 48)");
  });
}
