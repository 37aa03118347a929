import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { windowSize } from "../src/state/transcript.ts";
import { hold } from "./support/proxy.ts";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  answers,
  button,
  composer,
  conversation,
  eventually,
  exhaustive,
  prompts,
  send,
  sidebar,
  turnsEnded,
  violations,
} from "./support/user.ts";

const rig = useRig();

const paragraphs = (name: string, count: number) =>
  Array.from({ length: count }, (_, n) => `${name} ${n}.`).join("\n\n");
const below = (page: Page) =>
  conversation(page).evaluate((box) => Math.round(box.scrollHeight - box.scrollTop - box.clientHeight));
const scrollTop = (page: Page) => conversation(page).evaluate((box) => box.scrollTop);

test("the view follows a streaming answer, but keeps position and focus once scrolled up", async () => {
  await rig.script("a long one", {
    kind: "say",
    text: paragraphs("Early", 60),
    gate: "up",
    rest: `\n\n${paragraphs("Late", 30)}`,
    chunk: 40,
    paceMs: 10,
  });
  const page = await rig.open();
  await send(page, "a long one");
  await page.getByText("Early 59.").waitFor();
  await eventually(() => below(page), 0);
  await conversation(page).evaluate((box) => box.scrollTo(0, 300));
  await button(page, "Go to the latest").waitFor();
  await rig.release("up");
  await page.keyboard.type("still typing");
  await page.getByText("Late 29.").waitFor();
  await turnsEnded(page);
  assert.equal(await scrollTop(page), 300);
  assert.equal(await composer(page).inputValue(), "still typing");
  assert(await composer(page).evaluate((field) => field.matches(":focus")));
  await button(page, "Go to the latest").click();
  await eventually(() => below(page), 0);
});

test("a selection in the very paragraph that is streaming stays, and holds the view still", async () => {
  await rig.script("select me", {
    kind: "say",
    text: `${paragraphs("Early", 40)}\n\nChosen words`,
    gate: "selected",
    rest: ` go **on**.\n\n${paragraphs("Late", 20)}`,
  });
  const page = await rig.open();
  await send(page, "select me");
  await page.getByText("Chosen words").dblclick({ position: { x: 10, y: 10 } });
  const top = await scrollTop(page);
  await rig.release("selected");
  await page.getByText("Late 19.").waitFor();
  await turnsEnded(page);
  assert.equal(await page.evaluate(() => String(getSelection())), "Chosen");
  assert.equal(await scrollTop(page), top);
});

test("an answer of 700 KiB is whole, live and after a reload, and plain past 200,000 characters", async () => {
  const text = `**bold** ${"word ".repeat(200)}\n\n`.repeat(710);
  await rig.script("say a lot", { kind: "say", text, chunk: 50_000 });
  const page = await rig.open();
  await send(page, "say a lot");
  const whole = async () => (await page.locator(".answer .rest").textContent()) === text.slice(200_000);
  await turnsEnded(page);
  await eventually(whole, true);
  await page.reload();
  await eventually(whole, true);
  assert.equal(await page.locator(".answer strong").count(), text.slice(0, 200_000).split("**bold**").length - 1);
});

test("a burst of 300 items is whole, live and after a reload, and paging keeps the reader's place", async () => {
  const texts = Array.from({ length: 300 }, (_, n) => `Item ${n}.`);
  await rig.script("a burst", ...texts.map((text) => ({ kind: "say", text })));
  const page = await rig.open();
  await send(page, "a burst");
  await turnsEnded(page);
  await eventually(() => below(page), 0);

  /** Scrolls to one edge until there is no more, and returns every answer that was seen on the way. */
  const readOn = async (edge: "Earlier" | "Later") => {
    const seen = new Set<string>();
    await eventually(async () => {
      const more = await button(page, `${edge} messages`).count();
      const shown = await answers(page);
      assert(shown.length <= windowSize);
      for (const text of shown) seen.add(text);
      await conversation(page).evaluate((box, up) => box.scrollTo(0, up ? 0 : box.scrollHeight), edge === "Earlier");
      return more;
    }, 0);
    return [...seen].sort((a, b) => texts.indexOf(a) - texts.indexOf(b));
  };
  assert.deepEqual(await readOn("Earlier"), texts);
  assert.deepEqual(await readOn("Later"), texts);

  const release = await hold(page, "**/items?before=*");
  await page.reload();
  await button(page, "Earlier messages").waitFor();
  await conversation(page).evaluate((box) => box.scrollTo(0, 0));
  const first = page.getByText("Item 241.", { exact: true });
  const place = await first.boundingBox();
  release();
  await page.getByText("Item 201.", { exact: true }).waitFor();
  const moved = Math.abs(((await first.boundingBox())?.y ?? 0) - (place?.y ?? Number.NaN));
  assert(moved < 8, `the item at the top moved by ${moved}`);
  assert.deepEqual(await readOn("Earlier"), texts);
  await send(page, "back to the end");
  await eventually(async () => [(await prompts(page)).at(-1), await below(page)], ["back to the end", 0]);
});

test("copied code has the line ends and tabs that it was written with", async () => {
  const [dos, unix] = ["@echo off\r\n\tset a=1\r\n", "@echo off\n\tset a=1\n"];
  await rig.script("both kinds", { kind: "say", text: `~~~bat\n${unix}rem\n~~~\n\n~~~bat\r\n${dos}rem\r\n~~~` });
  const page = await rig.open({ ...desktop, permissions: ["clipboard-read", "clipboard-write"] });
  await send(page, "both kinds");
  await turnsEnded(page);
  for (const [index, code] of [unix, dos].entries()) {
    await button(page, "Copy code").nth(index).click();
    await eventually(() => page.evaluate(() => navigator.clipboard.readText()), `${code}rem`);
  }
});

for (const [name, device] of Object.entries(exhaustive ? { phone, desktop } : { phone })) {
  test(`axe finds nothing, light or dark, on a ${name}`, async () => {
    await rig.script(
      "show everything",
      { kind: "think", text: "**Planning**\n\nA little of each." },
      {
        kind: "say",
        text: `## Rooms\n\n| Room | Lamp |\n|---|--:|\n| Hall | ${"on".repeat(60)} |\n\n- [x] [Docs](https://example.invalid)\n\n\`\`\`yaml\nlamp: "on" # 1\n\`\`\``,
      },
      { kind: "run", text: `printf '\\033[31mred\\033[0m'; exit 3` },
      { kind: "patch", text: `*** Add File: ${name}.txt\n+one` },
    );
    const page = await rig.open(device);
    assert.deepEqual(await violations(page), []);
    await send(page, "show everything");
    await button(page, "Allow").click();
    await page.locator("cb-approval cb-diff").waitFor();
    await send(page, "a queued message");
    await page.getByText("Exit 3", { exact: true }).click();
    await eventually(() => page.locator(".output").textContent(), "red");
    assert.deepEqual(await violations(page), []);
    await button(page, "Allow").click();
    await turnsEnded(page, 2);
    if (device === phone) {
      await sidebar(page);
      assert.deepEqual(await violations(page), []);
    }
    await page.getByTitle("Account and status").click();
    assert.deepEqual(await violations(page), []);
    await page.getByRole("link", { name: "Diagnostics" }).click();
    await page.getByRole("img", { name: "Passed" }).first().waitFor();
    assert.deepEqual(await violations(page), []);
  });
}
