import assert from "node:assert/strict";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { phone, useRig } from "./support/rig.ts";
import { accessible, button, send, turnsEnded, violations } from "./support/user.ts";

// The bridge finds this Chromium first, for as long as it is there.
const folder = mkdtempSync(join(tmpdir(), "broken-chromium-"));
const mend = () => rmSync(folder, { recursive: true, force: true });
chmodSync(folder, 0o755);
writeFileSync(join(folder, "chromium-headless-shell"), "#!/bin/sh\necho 'libnss3.so is missing' >&2", { mode: 0o755 });
after(mend);

const rig = useRig({ flags: ["--enable-browser"], env: { PATH: folder + delimiter + process.env.PATH } });

test("Diagnostics names the browser's failed check, and repeats it on request", async () => {
  const page = await rig.open();
  await page.getByTitle("Account and status").click();
  await page.getByRole("link", { name: "Diagnostics" }).click();
  await page.setViewportSize(phone.viewport);
  await page.getByText("libnss3.so is missing").scrollIntoViewIfNeeded();
  assert.deepEqual(await violations(page, "browser-failed"), []);

  mend();
  await button(page, "Check the browser again").click();
  await page.getByText("Pages run in Chromium's own sandbox too").waitFor();
  await page.getByText("The browser is on.").waitFor();
});

test("the first visit to an unnamed site shows its whole URL for approval", async () => {
  const page = await rig.open(phone);
  const url = "https://unnamed.example/search?q=notes&page=2";
  await rig.script(
    "look around",
    { kind: "call", text: "browser.open", item: { url } },
    { kind: "say", text: "Done." },
  );
  await send(page, "look around");
  await page.getByRole("group", { name: "Open unnamed.example" }).getByText(url).waitFor();
  await accessible(page, "browser-visit");
  await button(page, "Decline").click();
  await turnsEnded(page);
  assert.match((await rig.sent("look around")).outputs.join(), /The user declined/);
});
