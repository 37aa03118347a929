import assert from "node:assert/strict";
import { test } from "node:test";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, conversation, dialog, send, turnsEnded } from "./support/user.ts";

const rig = useRig();

for (const [screenName, screen] of Object.entries({ desktop, phone })) {
  test(`live search is a chat's switch, which a workspace's home mark overrides until it is cleared (${screenName})`, async () => {
    const page = await rig.open(screen);
    const assertSearchMode = async (prompt: string, turnCount: number, live: boolean) => {
      await send(page, `${prompt} ${screenName}`);
      await turnsEnded(page, turnCount);
      const { whole } = await rig.sent(`${prompt} ${screenName}`);
      assert.match(whole, new RegExp(`"external_web_access":${live}`));
    };
    await send(page, "/model demo-classic");
    await assertSearchMode("by default", 1, false);
    await choose(page, "Add files, plan or set a goal", "Switch live web search on");
    await button(page, "Live web search").waitFor();
    await assertSearchMode("switched on", 2, true);

    await rig.cli("workspace", "set", "default", "--home-data");
    await assertSearchMode("marked", 3, false);
    await conversation(page).getByText("files that may hold data from your home").waitFor();
    await accessible(page, `live-search-${screenName}`);
    await button(page, "Live web search").click();
    await button(page, "Live web search").waitFor({ state: "detached" });

    await page.goto(`${rig.url}#workspaces`);
    const tag = page.locator("cb-workspaces .tag").getByText("Home data");
    await tag.waitFor();
    await choose(page, "Actions for default", "Clear the home data mark");
    await dialog(page, "Clear the home data mark?").waitFor();
    await accessible(page, `home-mark-${screenName}`);
    await button(page, "Clear the mark").click();
    await tag.waitFor({ state: "detached" });
  });
}
