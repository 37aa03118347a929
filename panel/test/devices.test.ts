import assert from "node:assert/strict";
import { test } from "node:test";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, dialog } from "./support/user.ts";

// The name stands for one that a phone could open; nothing dials it.
const rig = useRig({ signIn: false, flags: ["--url", "http://codex.test:8099"] });

for (const [name, size] of Object.entries({ desktop, phone })) {
  test(`on a ${name}, a device is paired, named and shut out`, async () => {
    const page = await rig.open(size);
    await page.goto(`${rig.url}#devices`);
    await button(page, "Pair a device").click();
    await page.getByRole("img", { name: "QR code of the link" }).waitFor();
    await accessible(page, "devices-link");
    await page.getByRole("combobox", { name: "Address" }).selectOption({ index: 1 });
    const link = (await dialog(page, "Pair a device").getByText("#pair=").textContent()) ?? "";
    await page.keyboard.press("Escape");

    const tablet = await rig.blankPage({ ...size, userAgent: "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X)" });
    await tablet.goto(link);
    await choose(page, "Actions for iPad", "Rename");
    await page.getByRole("textbox", { name: "Name" }).fill("<b>Hall</b>");
    await dialog(page, "Rename device").getByRole("button", { name: "Rename" }).click();
    await page.getByRole("heading", { name: "<b>Hall</b>" }).waitFor();
    await accessible(page, "devices");

    await choose(page, "Actions for <b>Hall</b>", "Unpair");
    await button(page, "Unpair").click();
    await tablet.getByRole("heading", { name: "Pair this browser" }).waitFor();
    const { fingerprint } = JSON.parse(await rig.cli("host", "--json"));
    for (const end of [page, tablet]) await end.getByText(fingerprint).waitFor();
    await accessible(tablet, "devices-unpaired");
    assert.doesNotMatch(await rig.cli("pair", "list"), /Hall/);
  });
}
