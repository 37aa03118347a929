import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { startProxy } from "./support/proxy.ts";
import { phone, useRig } from "./support/rig.ts";
import {
  answers,
  button,
  composer,
  conversation,
  eventually,
  prompts,
  send,
  turnsEnded,
  violations,
} from "./support/user.ts";

const rig = useRig({ signIn: false });

beforeEach(async () => {
  await rig.cloud("login", { mode: "automatic" });
  await rig.cli("logout");
});

test("a pairing link works once and leaves the address; an unpaired browser is told what to do", async () => {
  const link = rig.url + (await rig.pairingHash());
  const first = await rig.blankPage();
  await first.goto(link);
  await button(first, "Sign in with ChatGPT").waitFor();
  assert.equal(first.url(), rig.url);

  const second = await rig.blankPage();
  await second.goto(link);
  await second.getByText("used or expired").waitFor();
  assert.deepEqual(await violations(second), []);
  await second.getByLabel("Pairing link or code").fill(rig.url + (await rig.pairingHash()));
  await button(second, "Pair").click();
  await second.getByTitle("Account and status").click();
  await button(second, "Unpair this browser").click();
  await second.getByRole("heading", { name: "Pair this browser" }).waitFor();
});

test("at 360 px with no clipboard API, sign-in can be retried and cancelled, its link tapped and its code selected", async (t) => {
  const page = await rig.open(phone, (await startProxy(t, rig.url)).url);
  assert.equal(await page.evaluate(() => navigator.clipboard), undefined);
  await rig.cloud("login", { mode: "disabled" });
  await button(page, "Sign in with ChatGPT").tap();
  await page.getByText("device code authorization").waitFor();
  await rig.cloud("login", { mode: "manual" });
  await button(page, "Try again").tap();

  const code = page.locator("cb-sign-in code");
  await code.click();
  assert.equal(await page.evaluate(() => String(getSelection())), await code.textContent());
  await button(page, "Copy the code").tap();
  await page.getByText("Copied").waitFor();
  const link = page.getByRole("link", { name: "Open the sign-in page" });
  const href = (await link.getAttribute("href")) ?? "";
  await page.context().route(href, (route) => route.fulfill({ body: "The sign-in page" }));
  const [opened] = await Promise.all([page.context().waitForEvent("page"), link.tap()]);
  await opened.waitForURL(href);
  await opened.close();
  assert.deepEqual(await violations(page), []);

  await button(page, "Cancel").tap();
  await button(page, "Sign in with ChatGPT").waitFor();
});

test("sign in, send, approve a sandboxed command, reload mid-answer, and see the answer whole, once", async () => {
  await rig.script(
    "work it out",
    { kind: "run", text: "echo $((6 * 7)) | tee answer.txt" },
    { kind: "say", text: "The answer is ", gate: "midway", rest: "forty-two." },
  );
  await rig.cloud("login", { mode: "manual" });
  const page = await rig.open();
  await button(page, "Sign in with ChatGPT").click();
  await button(page, "Cancel").waitFor();
  await rig.cloud("login/approve");
  await page.getByText("12% used").waitFor();

  await send(page, "work it out");
  await page.locator("cb-approval").getByText("tee answer.txt").waitFor();
  await button(page, "Allow").click();
  await eventually(() => answers(page), ["The answer is "]);
  await page.reload();
  await eventually(() => answers(page), ["The answer is "]);
  await rig.release("midway");
  await turnsEnded(page);
  await eventually(() => answers(page), ["The answer is forty-two."]);
  await conversation(page).getByText("tee answer.txt").click();
  await page.locator(".output").getByText("42").waitFor();
  assert.equal(await readFile(join(rig.data, "workspaces/default/answer.txt"), "utf8"), "42\n");
});

test("a refresh refused as three turns start gives one notice and keeps every prompt", async () => {
  await rig.cli("login");
  const pages = [await rig.open(), await rig.open(), await rig.open()];
  for (const page of pages) {
    await send(page, "hello");
    await turnsEnded(page);
    await composer(page).fill("after expiry");
  }
  await rig.cloud("expire", { refuseRefresh: true });
  await Promise.all(pages.map((page) => composer(page).press("Enter")));
  for (const page of pages) {
    await page.getByRole("heading", { name: "Sign in again" }).waitFor();
    // Depending on when the refusal came, the prompt is in the chat, in its queue or still in the composer.
    const places = async () => [
      ...(await prompts(page)),
      ...(await page.locator("cb-queue li .clip").allTextContents()),
      await composer(page).inputValue(),
    ];
    await eventually(async () => (await places()).filter(Boolean), ["hello", "after expiry"]);
    await button(page, "Stop").waitFor({ state: "hidden" });
    assert.equal(await button(page, "Sign in with ChatGPT").count(), 1);
  }
  const { refreshes } = await rig.cloudSaw<{ refreshes: number }>("counts");
  assert(refreshes >= 1 && refreshes <= pages.length, `${refreshes} refreshes`);

  const [page] = pages;
  assert(page);
  await button(page, "Sign in with ChatGPT").click();
  await page.locator("cb-sign-in").waitFor({ state: "detached" });
});

test("after signing out, history stays readable and a message is refused but kept", async () => {
  await rig.cli("login");
  await rig.script("remember me", { kind: "say", text: "Remembered." });
  const page = await rig.open();
  await send(page, "remember me");
  await turnsEnded(page);
  await page.getByTitle("Account and status").click();
  await button(page, "Sign out").click();
  await button(page, "Sign in with ChatGPT").waitFor();
  await page.reload();
  await eventually(() => answers(page), ["Remembered."]);
  await composer(page).fill("anyone there?");
  await composer(page).press("Enter");
  await page.locator("cb-composer cb-alert").waitFor();
  assert.equal(await composer(page).inputValue(), "anyone there?");
});
