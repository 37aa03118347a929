import assert from "node:assert/strict";
import { test } from "node:test";
import { useRig } from "./support/rig.ts";
import { button, eventually, violations } from "./support/user.ts";

const rig = useRig({ signIn: false, flags: ["--codex", "/bin/false"] });

test("when Codex cannot start, the panel says so and offers to check again", async () => {
  const page = await rig.open();
  await page.getByText(/^(Codex|The sandbox) is unavailable$/).waitFor();
  await Promise.all([page.waitForRequest("**/api/wake"), button(page, "Check again").click()]);
  assert.deepEqual(await violations(page), []);

  await page.getByTitle("Account and status").click();
  await page.getByRole("link", { name: "Diagnostics" }).click();
  await page
    .getByRole("region", { name: "Diagnostics" })
    .getByText(/is unavailable$/)
    .waitFor();
  assert.deepEqual(await violations(page), []);
});

test("the list of chats pages as it scrolls, with no need of Codex", async () => {
  const page = await rig.open();
  for (let n = 0; n < 105; n++) await page.request.post(`${rig.url}api/chats`, { data: { requestId: `chat-${n}` } });
  await page.reload();
  await button(page, "Older chats").waitFor();
  await page.locator("cb-sidebar .chats").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await eventually(() => page.locator("cb-sidebar a.chat").count(), 105);
});
