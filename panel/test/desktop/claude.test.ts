// Run by TestClaudeInChromium in addon/e2e/desktop, which scripts the model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "../support/chromium.ts";
import { desktop, phone } from "../support/rig.ts";
import { accessible, answers, button, dialog, eventually, picker, send, turnsEnded } from "../support/user.ts";

test("Claude Code works with no ChatGPT sign-in, and says that it is outside the sandbox", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ ...desktop, reducedMotion: "reduce" });
  await page.goto(process.env.BRIDGE_LINK ?? assert.fail("run `make test-desktop`"));
  const caveat = page.getByText("Claude Code runs under its own permissions, outside the sandbox.");

  await button(page, "Use Claude Code instead").click();
  await caveat.waitFor();
  await accessible(page, "claude-new");
  await send(page, "Start a planting list");
  await page.getByRole("group", { name: "Change plants.md" }).getByText("- Beans").waitFor();
  await page.setViewportSize(phone.viewport);
  await accessible(page, "claude-approval");
  await button(page, "Allow all this turn").click();
  await turnsEnded(page);
  await eventually(() => answers(page).then((all) => all.at(-1)?.trim()), "The list has two lines.");
  await button(page, "Chat actions").click();
  await page.getByRole("menuitem", { name: "Export" }).waitFor();
  const ofCodex = picker(page, "Mode")
    .or(button(page, "Fork from here"))
    .or(button(page, "Edit and rerun"))
    .or(page.getByRole("menuitem", { name: /Fork|Compact/ }))
    .or(button(page, "Sign in with ChatGPT"));
  assert.equal(await ofCodex.count(), 0);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "New chat" }).click();
  await button(page, "Use Claude Code instead").click();
  await page.getByRole("link", { name: "Earlier sessions in this folder" }).click();
  await page.getByRole("link", { name: "Open chat: Start a planting list" }).waitFor();
  await accessible(page, "claude-sessions");
  await button(page, "Read: When do I sow beans?").click();
  await dialog(page, "When do I sow beans?").getByText("last frost").waitFor();
  await accessible(page, "claude-read");
  await button(page, "Continue here").click();
  await turnsEnded(page);
  await page.setViewportSize(desktop.viewport);
  await send(page, "And peas?");
  await turnsEnded(page, 2);
  await caveat.waitFor();
  await accessible(page, "claude-continued");
});
