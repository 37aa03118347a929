import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { after, before, test } from "node:test";
import type { Page } from "playwright-core";
import { phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, dialog, eventually, picker } from "./support/user.ts";

const rig = useRig({ signIn: false });

/** Stands in for ntfy, with one access token. */
const published: unknown[] = [];
const ntfy = createServer(async (request, response) => {
  const allowed = request.headers.authorization === "Bearer tk_right";
  if (allowed) published.push(await json(request));
  response.writeHead(allowed ? 200 : 403).end(JSON.stringify(allowed ? { id: "1" } : { error: "<b>forbidden</b>" }));
});
before(() => once(ntfy.listen(0, "127.0.0.1"), "listening"));
after(() => ntfy.close());

async function fill(page: Page, verb: string, fields: Record<string, string>) {
  for (const [name, value] of Object.entries(fields)) await page.getByRole("dialog").getByLabel(name).fill(value);
  await button(page, verb).click();
}

test("a channel is added, tested, mended, chosen and removed, and its secrets never come back", async () => {
  const topic = `127.0.0.1:${(ntfy.address() as AddressInfo).port}/hidden-topic`;
  const settings = async () => JSON.parse(await rig.cli("notice", "settings", "--json"));
  const page = await rig.open();
  const replies: Promise<string>[] = [];
  page.on("response", (reply) => reply.url().includes("api/notices") && replies.push(reply.text().catch(() => "")));
  await page.goto(`${rig.url}#notifications`);
  await page.getByText("Not connected.").waitFor();
  await accessible(page, "notices-empty");

  await button(page, "Add ntfy").click();
  await fill(page, "Add", { "Topic address": `${topic} two`, "Access token": "tk_wrong", Name: "Anna's Büro" });
  await dialog(page, "Add ntfy").getByText("The address must end in the topic").waitFor();
  await accessible(page, "notices-add");
  await fill(page, "Add", { "Topic address": topic });
  await button(page, "Send test to Anna's Büro").click();
  await page.getByRole("list", { name: "Recent notices" }).getByText("403: <b>forbidden</b>").waitFor();

  await choose(page, "Actions for Anna's Büro", "Replace secrets");
  await fill(page, "Replace", { "Topic address": topic, "Access token": "tk_right" });
  await button(page, "Change the address for links").click();
  await fill(page, "Save", { Address: "codex.example.com/" });
  await button(page, "Send test to Anna's Büro").click();
  await page.getByText("The test was sent.").waitFor();
  const message = "This is a test. Notices from Codex Bridge arrive here.";
  const click = "https://codex.example.com/#notifications";
  assert.deepEqual(published, [{ topic: "hidden-topic", title: "Codex", message, click }]);

  const chosen = page.getByRole("checkbox", { name: /Anna's Büro/ });
  assert.equal(await chosen.isChecked(), false);
  await chosen.check();
  await page.getByRole("switch", { name: /Include the request/ }).check();
  await page.getByRole("combobox", { name: "Send" }).selectOption("After 2 min");
  const wanted = { delay: 120, always: false, address: "https://codex.example.com", sensors: true };
  await eventually(settings, { ...wanted, waiting: { to: ["annas-buro"], text: true } });
  await accessible(page, "notices");

  const small = await rig.open(phone);
  await small.goto(`${rig.url}#notifications`);
  assert(await small.getByRole("checkbox", { name: /Anna's Büro/ }).isChecked());
  await accessible(small, "notices");
  await choose(small, "Actions for Anna's Büro", "Remove");
  await button(small, "Remove").click();
  await chosen.waitFor({ state: "detached" });
  await eventually(settings, { ...wanted, waiting: { text: true } });
  assert.doesNotMatch((await Promise.all(replies)).join(), /hidden-topic|tk_/);
});

test("the first channel is added from a task's editor, which keeps what was typed, and gets the run's notice", async () => {
  const page = await rig.open(phone);
  await page.goto(`${rig.url}#scheduled=new`);
  await page.getByLabel("Title").fill("Ferns");
  await page.getByLabel("Instructions").fill("Water them.");
  await picker(page, "Notify me").selectOption("problems");
  await button(page, "Save").click();
  await page.getByText("Choose at least one destination").waitFor();
  await accessible(page, "notices-task-empty");
  await button(page, "Add ntfy").click();
  const topic = `127.0.0.1:${(ntfy.address() as AddressInfo).port}/ferns`;
  await fill(page, "Add", { "Topic address": topic, "Access token": "tk_right" });
  await page.getByRole("checkbox", { name: /ntfy/ }).check();
  await page.getByRole("switch", { name: /Include the answer/ }).check();
  await accessible(page, "notices-task");
  await button(page, "Save").click();
  published.length = 0;
  await button(page, "Run now").click();
  await eventually(async () => published.length, 1);
  assert.match(JSON.stringify(published), /A scheduled task failed.*Not signed in.*"title":"Ferns"/);
});
