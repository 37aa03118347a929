// The flows of a conversation, for any screen size.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { BrowserContextOptions } from "playwright-core";
import { hold } from "../support/proxy.ts";
import type { Rig } from "../support/rig.ts";
import {
  accessible,
  answers,
  button,
  choose,
  composer,
  conversation,
  dialog,
  eventually,
  prompts,
  radio,
  send,
  submit,
  turnsEnded,
} from "../support/user.ts";

const addMenu = "Add files, plan or set a goal";

export function testTurns(rig: Rig, device: BrowserContextOptions) {
  test("a message steers the turn or queues behind it, and the queue can be edited", async () => {
    await rig.script("Tidy the automations", { kind: "say", text: "Starting with the hall", gate: "never" });
    await rig.script("Kitchen first", { kind: "say", text: "Kitchen it is", gate: "never" });
    await rig.script("Skip the garage", { kind: "say", text: "Skipped." });
    const page = await rig.open(device);
    await send(page, "Tidy the automations");
    await eventually(() => answers(page), ["Starting with the hall"]);
    await send(page, "Then write a sumary");
    await send(page, "Skip the garage");
    await button(page, "Edit: Then write a sumary").click();
    await page.getByLabel("Queued text").fill("Then write a summary");
    await button(page, "Save").click();
    await dialog(page, "Edit queued message").waitFor({ state: "detached" });
    await composer(page).fill("Kitchen first");
    await accessible(page, "steer-or-queue");
    await button(page, "Steer").click();
    await conversation(page).getByText("Kitchen it is").waitFor();
    await button(page, "Steer with: Skip the garage").click();
    await turnsEnded(page, 2);
    assert.deepEqual(await prompts(page), [
      "Tidy the automations",
      "Kitchen first",
      "Skip the garage",
      "Then write a summary",
    ]);
    assert.equal(await button(page, "Edit and rerun").count(), 2);
    assert.doesNotMatch((await rig.sent("Then write a summary")).whole, /sumary/);
  });

  test("a rerun and a fork leave out what came later, and a chat compacts", async () => {
    const page = await rig.open(device);
    for (const [index, text] of ["List the lamps", "Dim the hall", "Dim the porch"].entries()) {
      await send(page, text);
      await turnsEnded(page, index + 1);
    }
    await button(page, "Edit and rerun").nth(1).click();
    await page.getByLabel("Edited text").fill("Dim the attic");
    await accessible(page, "edit-and-rerun");
    await button(page, "Rerun").click();
    await eventually(() => prompts(page), ["List the lamps", "Dim the attic"]);
    await turnsEnded(page, 2);
    assert.deepEqual((await rig.sent("Dim the attic")).whole.match(/List the lamps|Dim the \w+/g), [
      "List the lamps",
      "Dim the attic",
    ]);

    await button(page, "Fork from here").first().click();
    await page.getByRole("heading", { name: "Fork of List the lamps" }).waitFor();
    await send(page, "Dim the shed");
    await turnsEnded(page, 2);
    assert.deepEqual((await rig.sent("Dim the shed")).whole.match(/List the lamps|Dim the \w+/g), [
      "List the lamps",
      "Dim the shed",
    ]);

    await page.getByRole("button", { name: /^Context: \d+% used$/ }).click();
    await accessible(page, "context");
    await button(page, "Compact").click();
    await turnsEnded(page, 3);
    await conversation(page).getByText("Compacting the conversation").waitFor();
    await composer(page).fill("/");
    await accessible(page, "slash-commands");
    await send(page, "/for");
    await page.getByRole("heading", { name: "Fork of Fork of" }).waitFor();
    await turnsEnded(page, 3);
  });

  test("a plan is asked about, proposed and implemented, with a checklist and a sub-agent", async () => {
    await rig.script(
      "the hall light",
      { kind: "ask", text: "When should it come on?", options: ["At sunset: follows the seasons", "At seven"] },
      { kind: "propose", text: "## Hall light\n\n1. Find the lamp\n2. Write the automation" },
    );
    await rig.script(
      "Implement this plan",
      { kind: "checklist", text: "[x] Find the lamp\n[>] Write the automation\n[ ] Check it" },
      { kind: "search", text: "sunset trigger offset", codeMode: true },
      { kind: "spawn", agent: "scout", text: "look around" },
      { kind: "wait", gate: "written" },
      { kind: "checklist", text: "[x] Find the lamp\n[x] Write the automation\n[x] Check it" },
    );
    await rig.script("look around", { kind: "run", text: "touch scouted" }, { kind: "say", text: "All clear." });
    const page = await rig.open(device);
    await choose(page, addMenu, "Plan first");
    await send(page, "Plan the hall light");
    await radio(page, "At sunset").check();
    await accessible(page, "question");
    await button(page, "Answer").click();
    await button(page, "Implement this plan").waitFor();
    assert.match((await rig.sent("the hall light")).outputs.join(), /At sunset/);
    await accessible(page, "plan");

    await button(page, "Implement this plan").click();
    await page.getByText("Asked by sub-agent scout").waitFor();
    await page.getByText("Searched the web: sunset trigger offset").waitFor();
    await page.getByTitle("Leave plan mode").waitFor({ state: "hidden" });
    await accessible(page, "sub-agent-approval");
    await button(page, "Allow").click();
    await page.locator(".delegated").getByText("All clear.").waitFor();
    await page.getByText("Step 2 of 3: Write the automation").waitFor();
    await accessible(page, "checklist");
    await rig.release("written");
    await turnsEnded(page, 2);
    assert.deepEqual(await page.getByText(/^\d of 3 done/).allTextContents(), ["3 of 3 done"]);
    assert.equal(await button(page, "Implement this plan").count(), 0);
  });

  test("an optional question takes no focus; dismissing sends nothing, and an answer starts a turn", async () => {
    await rig.script(
      "Name the scenes",
      { kind: "wait", gate: "typing" },
      { kind: "askAsync", text: "Which language?", options: ["English", "Dutch"] },
      { kind: "askAsync", text: "Add icons?", options: ["Yes", "No"] },
    );
    const page = await rig.open(device);
    await send(page, "Name the scenes");
    await rig.release("typing");
    await turnsEnded(page);
    const card = (text: string) => page.locator("cb-question", { hasText: text });
    await card("Add icons?").waitFor();
    assert(await composer(page).evaluate((field) => field.matches(":focus")));
    await card("Add icons?").getByRole("button", { name: "Dismiss" }).click();
    await card("Add icons?").waitFor({ state: "detached" });
    await accessible(page, "optional-question");
    await button(page, "Answer").click();
    await page.getByText("Choose or type an answer").waitFor();
    await radio(page, "Dutch").check();
    await page.getByLabel("Or type your own answer").fill("Frisian");
    await button(page, "Answer").click();
    await turnsEnded(page, 2);
    assert.deepEqual(await prompts(page), ["Name the scenes", "> Which language?\n\nFrisian"]);
    assert.doesNotMatch((await rig.sent("Frisian")).prompt, /Dutch/);
  });

  test("a goal runs to its budget, resumes with a larger one, and goes only when the server says so", async () => {
    await rig.script("Goal: Document every automation", { kind: "say", text: "One more is documented." });
    const page = await rig.open(device);
    await send(page, "/goal Document every automation");
    await page.getByLabel("Budget in tokens").fill("2000");
    await accessible(page, "set-goal");
    await button(page, "Start").click();
    await turnsEnded(page);
    const goal = page.getByRole("group", { name: "Goal" });
    await goal.getByText("of 2K tokens").waitFor();
    await accessible(page, "goal");

    await rig.script("Goal: Document every automation", { kind: "say", text: "Again", gate: "never" });
    await button(page, "Resume the goal").click();
    await page.getByLabel("Budget in tokens").fill("90000");
    await button(page, "Resume").click();
    await conversation(page).getByText("Again").waitFor();
    await button(page, "Stop").click();
    await goal.getByText("Paused").waitFor();
    await goal.getByText("of 90K tokens").waitFor();

    await page.route("**/goal", (route) => route.abort(), { times: 1 });
    await button(page, "Clear the goal").click();
    await goal.getByText("could not be reached").waitFor();
    await button(page, "Clear the goal").click();
    await goal.waitFor({ state: "detached" });
  });

  test("images are picked, pasted and dropped, reach the model, and come back", async () => {
    await rig.script(
      "Draw it at dusk",
      { kind: "draw", text: "A porch at dusk" },
      { kind: "say", text: "Here it is." },
    );
    const page = await rig.open(device);
    const picture = (height: number) => page.screenshot({ clip: { x: 0, y: 0, width: 300, height } });
    const [picked, pasted, dropped] = [await picture(200), await picture(300), await picture(400)];
    const transfer = (bytes: Buffer) =>
      page.evaluateHandle(
        (bytes) => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
          return data;
        },
        [...bytes],
      );
    const thumbnails = () => page.locator("cb-composer img").count();

    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose(page, addMenu, "Add images")]);
    const release = await hold(page, "**/api/images");
    await chooser.setFiles([
      { name: "plan.svg", mimeType: "image/svg+xml", buffer: Buffer.from("<svg/>") },
      { name: "porch.png", mimeType: "image/png", buffer: picked },
    ]);
    await composer(page).fill("Draw it at dusk");
    await submit(page);
    await page.getByText("An image is still on its way").waitFor();
    release();
    await page.getByText("plan.svg was not added. An image must be PNG").waitFor();
    await eventually(thumbnails, 1);
    await composer(page).evaluate(
      (field, clipboardData) => field.dispatchEvent(new ClipboardEvent("paste", { clipboardData })),
      await transfer(pasted),
    );
    await eventually(thumbnails, 2);
    await page.locator("cb-welcome").dispatchEvent("drop", { dataTransfer: await transfer(dropped) });
    await eventually(thumbnails, 3);
    await page.reload();
    await button(page, "Remove image 2").click();
    await accessible(page, "images-in");
    await button(page, "Send").click();
    await turnsEnded(page);
    const { whole } = await rig.sent("Draw it at dusk");
    assert.deepEqual(
      [picked, pasted, dropped].map((bytes) => whole.includes(bytes.toString("base64"))),
      [true, false, true],
    );
    assert.equal(await thumbnails(), 0);

    const drawn = () =>
      conversation(page)
        .locator("img")
        .evaluateAll((all: HTMLImageElement[]) => all.map(({ naturalWidth }) => naturalWidth > 0));
    await eventually(drawn, [true, true, true]);
    await accessible(page, "images-out");
    await button(page, "A porch at dusk").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download" }).click(),
    ]);
    assert.equal((await readFile(await download.path())).toString("latin1", 1, 4), "PNG");
    await accessible(page, "image-viewer");
  });
}
