import { test } from "node:test";
import { phone, useRig } from "./support/rig.ts";
import { accessible, button, eventually } from "./support/user.ts";

const rig = useRig({ signIn: false });

test("with MCP off, its page says how to switch it on", async () => {
  const page = await rig.open(phone);
  await page.goto(`${rig.url}#mcp`);
  await page.getByText("Start codex-bridge serve with --enable-mcp.").waitFor();
  await eventually(() => button(page, "Add a server").count(), 0);
  await accessible(page, "mcp-off");
});
