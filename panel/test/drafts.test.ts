import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { hold } from "./support/proxy.ts";
import { useRig } from "./support/rig.ts";
import { composer, eventually, send, turnsEnded } from "./support/user.ts";

const rig = useRig();

const onServer = async (page: Page, id: string) =>
  (await (await page.request.get(`${rig.url}api/drafts/${id}`)).json()).text;
const typed = (page: Page) => composer(page).inputValue();
const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));

async function device(id: string) {
  const page = await rig.open();
  await page.goto(`${rig.url}#chat=${id}`);
  await page.getByTitle("Workspace", { exact: true }).waitFor();
  await page.locator("cb-transcript").waitFor();
  return page;
}

test("a draft is written once, follows the user to another device, and goes from both when sent", async () => {
  const id = await rig.chat();
  const laptop = await device(id);
  const writes: string[] = [];
  laptop.on("request", (request) => request.method() === "PUT" && writes.push(request.postDataJSON().text));
  await composer(laptop).pressSequentially("from the laptop");
  await composer(laptop).blur();
  await eventually(() => onServer(laptop, id), "from the laptop");
  assert.deepEqual(writes, ["from the laptop"]);

  const tablet = await device(id);
  await eventually(() => typed(tablet), "from the laptop");
  await send(tablet, "from the laptop, finished");
  await eventually(() => onServer(tablet, id), "");
  await comeBack(laptop);
  await eventually(() => typed(laptop), "");
});

test("what is typed on two devices, or before a slow reply, is all kept", async () => {
  const id = await rig.chat();
  const [laptop, tablet] = [await device(id), await device(id)];
  await composer(laptop).fill("milk");
  await composer(laptop).blur();
  await eventually(() => onServer(laptop, id), "milk");
  const release = await hold(tablet, "**/api/drafts/*");
  await comeBack(tablet);
  await composer(tablet).fill("eggs");
  release();
  await eventually(() => typed(tablet), "milk\n\neggs");
  await composer(tablet).blur();
  await eventually(() => onServer(tablet, id), "milk\n\neggs");
  await comeBack(laptop);
  await eventually(() => typed(laptop), "milk\n\neggs");
});

test("a slow reply does not bring back a draft that has been sent", async () => {
  const id = await rig.chat();
  const page = await device(id);
  await composer(page).fill("only once");
  await composer(page).blur();
  await eventually(() => onServer(page, id), "only once");
  const release = await hold(page, "**/api/drafts/*");
  await comeBack(page);
  await composer(page).press("Enter");
  await turnsEnded(page);
  release();
  await eventually(() => onServer(page, id), "");
  assert.equal(await typed(page), "");
});
