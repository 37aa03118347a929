import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  accessible,
  button,
  composer,
  conversation,
  dialog,
  eventually,
  exhaustive,
  radio,
  send,
  turnsEnded,
} from "./support/user.ts";

const efforts = ["low", "medium", "high"];
const models = [
  {
    id: "large",
    name: "Large",
    description: "For everyday work.",
    efforts,
    tiers: ["priority", "ultrafast"],
    programs: ["standard", "daybreak_blue"],
  },
  {
    id: "small",
    name: "Small",
    description: "For quick questions.",
    efforts,
    tiers: ["priority"],
    programs: ["standard"],
  },
  { id: "red", name: "Red", description: "For security work.", efforts, programs: ["daybreak_red"] },
  { id: "gpt-daybreak-blue-latest", name: "Blue alias", efforts, programs: ["daybreak_blue"], hidden: true },
];
const rig = useRig({ models });

const openOptions = (page: Page) => page.getByTitle("Model, reasoning and speed").click();

/** Closes the options, runs a turn and returns what the model was asked for. */
async function termsOfTurn(page: Page, count: number) {
  await button(page, "Close").click();
  await send(page, `turn ${count}`);
  await turnsEnded(page, count);
  const { model, effort, body } = await rig.sent(`turn ${count}`);
  return [model, effort, body.service_tier, body.access_programs];
}

for (const [name, device] of Object.entries(exhaustive ? { phone, desktop } : { desktop })) {
  test(`the model's options decide what is asked of it, on a ${name}`, async () => {
    const page = await rig.open(device);
    const greyed = async () =>
      (await page.locator(".option:has(:disabled)").allInnerTexts()).map((text) => text.split("\n")[0]);
    await openOptions(page);
    await radio(page, "Ultrafast").check();
    await radio(page, "High").check();
    assert.deepEqual([await greyed(), await radio(page, "Blue alias").count()], [[], 0]);
    assert.deepEqual(await termsOfTurn(page, 1), ["large", "high", "ultrafast", undefined]);

    await openOptions(page);
    await page.getByRole("switch", { name: "Daybreak" }).check();
    await eventually(greyed, ["Small"]);
    await accessible(page, "model-options");
    await radio(page, /^Red/).check();
    assert.deepEqual(await termsOfTurn(page, 2), ["red", "high", undefined, { cyber: "daybreak_red" }]);

    await openOptions(page);
    await page.getByRole("switch", { name: "Daybreak" }).uncheck();
    await eventually(greyed, ["Red"]);
    await radio(page, "Small").check();
    await radio(page, "Fast").check();
    assert.deepEqual(await termsOfTurn(page, 3), ["small", "high", "priority", { cyber: "standard" }]);

    await openOptions(page);
    await page.getByText("Another model").click();
    await page.getByLabel("Model id").fill("not an id");
    await button(page, "Use").click();
    await dialog(page, "Model").getByText("with no spaces").waitFor();
    await page.getByLabel("Model id").fill("gpt-next");
    await button(page, "Use").click();
    assert.equal((await termsOfTurn(page, 4))[0], "gpt-next");
    await conversation(page).getByText("gpt-next").first().waitFor();
    await page.getByText("gpt-next (unlisted)").waitFor();
  });
}

test("every theme has good contrast", async () => {
  const text = "A [link](https://example.invalid) and `code`.\n\n```python\nif x: print('a', 1) # note\n```";
  await rig.script("Show the colours", { kind: "say", text }, { kind: "patch", text: "*** Add File: a.txt\n+one" });
  const page = await rig.open();
  await send(page, "Show the colours");
  await button(page, "Allow").waitFor();
  const settings = page.getByRole("button", { name: "Settings" });
  await settings.click();
  await radio(page, "System").waitFor();
  const themes = await page.locator(".themes label").allInnerTexts();
  await page.keyboard.press("Escape");
  for (const theme of themes.slice(1).map((name) => name.trim())) {
    await settings.click();
    await radio(page, theme).check();
    await page.keyboard.press("Escape");
    await accessible(page, `theme-${theme.toLowerCase()}`);
  }
  await button(page, "Decline").click();
});

test("shortcuts move between chats, steer, stop and list themselves", async () => {
  await rig.chat("The other chat");
  await rig.script("Keep going", { kind: "say", text: "Going", gate: "never" });
  const page = await rig.open();
  const heading = (name: string) => page.getByRole("heading", { name, exact: true }).waitFor();
  await page.keyboard.press("Shift+Escape");
  await page.keyboard.type("Keep going\n");
  await conversation(page).getByText("Going", { exact: true }).waitFor();
  await eventually(() => composer(page).inputValue(), "");
  await page.keyboard.type("Keep going, but faster");
  await page.keyboard.press("Control+Enter");
  await conversation(page).getByText("Steered").waitFor();
  await page.keyboard.press("Control+.");
  await turnsEnded(page);
  await page.keyboard.press("Alt+ArrowDown");
  await heading("The other chat");
  await page.keyboard.press("Control+Shift+O");
  await heading("New chat");
  for (const [keys, name] of Object.entries({ "Control+,": "Settings", "Control+k": "Search", "Control+i": "Inbox" })) {
    await page.keyboard.press(keys);
    await heading(name);
    await page.keyboard.press("Escape");
    await dialog(page, name).waitFor({ state: "detached" });
  }
  await page.keyboard.press("Control+/");
  await heading("Keyboard shortcuts");
  await accessible(page, "shortcuts");
  await page.setViewportSize(phone.viewport);
  await accessible(page, "shortcuts");
});
