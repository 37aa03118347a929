// Text that the user has typed and not yet sent.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { Page } from "playwright-core";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  accessible,
  button,
  composer,
  dialog,
  eventually,
  exhaustive,
  prompts,
  radio,
  send,
  submit,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();

const getChatId = (page: Page) => new URL(page.url()).hash.replace("#chat=", "");

for (const device of exhaustive ? [phone, desktop] : [phone]) {
  const { width } = device.viewport;

  describe(`at a width of ${width}`, () => {
    test("a question card keeps its text and choice when the page is left or reloaded", async () => {
      await rig.script(`Name it ${width}`, {
        kind: "askAsync",
        text: "Which language?",
        options: ["English", "Dutch"],
      });
      const page = await rig.open(device);
      await send(page, `Name it ${width}`);
      const ownAnswer = page.getByLabel("Or type your own answer");
      await ownAnswer.fill("Frisian");
      await page.evaluate(() => location.assign("#workspaces"));
      await ownAnswer.waitFor({ state: "hidden" });
      await page.goBack();
      await eventually(() => ownAnswer.inputValue(), "Frisian");

      await radio(page, "Dutch").check();
      await page.reload();
      await eventually(() => radio(page, "Dutch").isChecked(), true);
      assert.equal(await ownAnswer.inputValue(), "Frisian");
      await accessible(page, "restored-question");
      await button(page, "Answer").click();
      await eventually(async () => (await prompts(page)).at(-1), "> Which language?\n\nDutch");
      await eventually(() => page.evaluate(() => JSON.stringify(localStorage).includes("Frisian")), false);
    });

    test("a queued message is held while its editor is open", async () => {
      await rig.script(`Work ${width}`, { kind: "wait", gate: `edit-${width}` });
      const page = await rig.open(device);
      await send(page, `Work ${width}`);
      await button(page, "Stop").waitFor();
      await send(page, "Then the draft");
      await button(page, "Edit: Then the draft").click();
      await page.getByLabel("Queued text").fill("Then the final text");
      await rig.release(`edit-${width}`);
      await page.getByText("Waiting for your edit").waitFor();
      await accessible(page, "held-message");
      await button(page, "Save").click();
      await turnsEnded(page, 2);
      assert.deepEqual(await prompts(page), [`Work ${width}`, "Then the final text"]);
    });
  });
}

test("a hold ends when its page is closed", async () => {
  await rig.script("Work on", { kind: "wait", gate: "closed" });
  const page = await rig.open();
  await send(page, "Work on");
  await button(page, "Stop").waitFor();
  await send(page, "Then this");
  const otherPage = await rig.open();
  await otherPage.goto(`${rig.url}#chat=${getChatId(page)}`);
  await button(page, "Edit: Then this").click();
  await otherPage.getByText("Being edited").waitFor();
  await rig.release("closed");
  await otherPage.getByText("Waiting for your edit").waitFor();
  await page.goto("about:blank");
  await turnsEnded(otherPage, 2);
});

test("a server's form keeps its values after a reload, and a secret answer is not stored", async () => {
  const chatId = await rig.chat();
  const common = { chatId, offers: ["accept", "decline"], createdAt: new Date().toISOString() };
  const fields = [
    { name: "room", title: "Room", type: "string" },
    { name: "dim", title: "Dim", type: "boolean", default: true },
  ];
  const questions = [{ id: "pin", text: "Which PIN?", options: [], secret: true }];
  const requests = [
    { ...common, id: "form", kind: "form", title: "Details", server: "lamps", fields },
    { ...common, id: "secret", kind: "question", title: "Question", questions },
  ];
  const page = await rig.open();
  await page.routeWebSocket("**/api/stream", (socket) => {
    socket.connectToServer().onMessage((message) => {
      const events: object[] = JSON.parse(String(message));
      socket.send(JSON.stringify(events.map((event) => ("requests" in event ? { requests } : event))));
    });
  });
  await page.goto(`${rig.url}#chat=${chatId}`);
  await page.reload();
  await page.getByLabel("Room").fill("Attic");
  await page.getByLabel("Dim").uncheck();
  await page.getByLabel("Your answer").fill("pin-4711");
  await page.evaluate(() => location.assign("#workspaces"));
  await page.getByLabel("Room").waitFor({ state: "hidden" });
  await page.goBack();
  await eventually(() => page.getByLabel("Your answer").inputValue(), "pin-4711");
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /pin-4711/);
  await page.reload();
  await eventually(() => page.getByLabel("Room").inputValue(), "Attic");
  assert.equal(await page.getByLabel("Dim").isChecked(), false);
});

test("a refused slash command stays in the composer", async () => {
  const page = await rig.open();
  await page.goto(`${rig.url}#chat=${await rig.chat()}`);
  await button(page, "Chat actions").waitFor();
  await composer(page).fill("/compact");
  await submit(page);
  await dialog(page, "That did not work").getByText("There is nothing to compact yet.").waitFor();
  await button(page, "Close").click();
  assert.equal(await composer(page).inputValue(), "/compact");

  for (const text of ["/model which one is best for YAML?", `/model ${"x".repeat(129)}`]) {
    await composer(page).fill(text);
    await submit(page);
    await page.locator("cb-alert").waitFor();
    await eventually(() => composer(page).inputValue(), text);
    await page.keyboard.press("Escape");
    await dialog(page, "That did not work").waitFor({ state: "detached" });
  }
});
