import assert from "node:assert/strict";
import { test } from "node:test";
import { testFinding } from "./flows/finding.ts";
import { testTurns } from "./flows/turns.ts";
import { phone, useRig } from "./support/rig.ts";
import { button, composer, dialog, eventually, exhaustive, prompts, send, turnsEnded } from "./support/user.ts";

const rig = useRig();
testTurns(rig, phone);
if (exhaustive) testFinding(rig, phone);

test("on a touch screen Enter adds a line, and the button sends", async () => {
  const page = await rig.open(phone);
  await composer(page).pressSequentially("one\ntwo");
  await button(page, "Send").tap();
  await turnsEnded(page);
  assert.deepEqual(await prompts(page), ["one\ntwo"]);
});

test("on a touch screen Enter adds a line in a dialog's multi-line field", async () => {
  const page = await rig.open(phone);
  await send(page, "first line");
  await turnsEnded(page);
  await button(page, "Edit and rerun").tap();
  const field = dialog(page, "Edit and rerun").getByRole("textbox");
  await field.press("Control+End");
  await field.pressSequentially("\nsecond line");
  assert.equal(await field.inputValue(), "first line\nsecond line");
  await button(page, "Rerun").tap();
  await eventually(() => prompts(page), ["first line\nsecond line"]);
});
