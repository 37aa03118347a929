// Run by addon/e2e/internet, inside whose network these hosts exist.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { startProxy } from "../support/proxy.ts";
import { desktop, phone, useRig } from "../support/rig.ts";
import { accessible, button, choose, conversation, dialog, eventually, send, turnsEnded } from "../support/user.ts";

const rig = useRig({ flags: ["--enable-mcp", "--enable-local-mcp", "--enable-stdio-mcp"] });

async function open(screen: object, url = rig.url) {
  const page = await rig.open({ ...screen, ignoreHTTPSErrors: true }, url);
  await page.goto(`${url}#mcp`);
  return page;
}

const status = (page: Page, words: string) => page.getByRole("status").getByText(words).waitFor();
const policy = (page: Page, tool: string, name: string) =>
  page.getByRole("radiogroup", { name: tool, exact: true }).getByRole("radio", { name });
const shown = async (name: string) => JSON.parse(await rig.cli("mcp", "show", name, "--json"));

async function popup(page: Page, link: string) {
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: link }).click(),
  ]);
  return opened;
}

test("a local server is acknowledged, its tools are chosen, and its cards are answered", async () => {
  const page = await open(desktop);
  await page.getByText("The browser is switched off. Start codex-bridge serve with --enable-browser.").waitFor();
  await accessible(page, "mcp-empty");
  await button(page, "Add a server").click();
  await page.getByLabel("Name").fill("Every Thing");
  await page.getByLabel("URL").fill("http://tools.lan.example/mcp");
  await page.getByLabel("Authentication").selectOption("Headers");
  await page.getByLabel("Header", { exact: true }).fill("X-Api-Key");
  await page.getByLabel("Value").fill("key-5Hk2mPq8");
  await button(page, "Add").click();
  await page.locator("cb-alert").getByText("lowercase letters").waitFor();
  await page.getByLabel("Name").fill("everything");
  await button(page, "Add").click();
  await page.getByText(/on the local network, at 192\.168\..*plain HTTP/).waitFor();
  await page.getByLabel("I trust this server").check();
  await accessible(page, "mcp-add");
  await button(page, "Add").click();

  await status(page, "Ready.");
  await page.getByText("Headers: X-Api-Key").waitFor();
  assert(await policy(page, "All tools", "Deny").isChecked());
  await policy(page, "All tools", "Allow").check();
  await policy(page, "echo", "Ask").check();
  await policy(page, "get-env", "Deny").check();
  const firstThree = async () =>
    (await shown("everything")).tools.slice(0, 3).map((tool: { policy: string }) => tool.policy);
  await eventually(firstThree, ["ask", "allow", "deny"]);
  await accessible(page, "mcp-server");
  await page.getByLabel("Find a tool").fill("TINY");
  await eventually(() => page.getByRole("radiogroup").count(), 1);

  const call = (text: string, item: object = {}) => ({ kind: "call", text: `everything.${text}`, item });
  await rig.script(
    "use them",
    call("echo", { message: "<b>hi</b>" }),
    call("trigger-elicitation-request"),
    call("trigger-url-elicitation", { url: "https://payment.example/pay" }),
    call("get-tiny-image"),
    { kind: "say", text: "Done." },
  );
  await page.goto(`${rig.url}#`);
  await send(page, "use them");
  await page.getByRole("group", { name: "Use echo" }).getByText('"message": "<b>hi</b>"').waitFor();
  await accessible(page, "mcp-approval");
  await button(page, "Always allow").click();

  const form = page.getByRole("form", { name: "The server everything asks for details" });
  await form.getByLabel("Your full, legal name").fill("Ada");
  await form.getByLabel("Guitar").uncheck();
  await button(page, "Send to everything").click();
  await form.getByText("takes at least 1").waitFor();
  await form.getByLabel("Piano").check();
  await accessible(page, "mcp-form");
  await button(page, "Send to everything").click();

  await page.getByText("It leads to payment.example").waitFor();
  await accessible(page, "mcp-link");
  assert.equal(page.context().pages().length, 1);
  await (await popup(page, "Open the page")).waitForURL("https://payment.example/pay");
  await turnsEnded(page);
  await conversation(page).locator("img").waitFor();
  assert.match((await rig.sent("use them")).outputs.join(), /Echo: <b>hi.*Name: Ada.*Piano.*completed the URL/s);
  assert.deepEqual(await firstThree(), ["allow", "allow", "deny"]);
});

test("OAuth ends by itself on a desktop, and with a pasted address behind ingress", async (t) => {
  const page = await open(desktop);
  await button(page, "Add a server").click();
  await page.getByLabel("Name").fill("calendar");
  await page.getByLabel("URL").fill("https://mcp.calendar.example/mcp");
  await page.getByLabel("Authentication").selectOption("OAuth sign-in");
  await button(page, "Add").click();
  const tab = await popup(page, "Open the sign-in page");
  await tab.waitForURL(`${rig.url}api/mcp/callback?*`);
  assert.match(await tab.content(), /You are signed in to calendar/);
  await dialog(page, "Sign in to calendar").waitFor({ state: "hidden" });
  await status(page, "Ready.");

  const framed = await open(phone, (await startProxy(t, rig.url)).url);
  await framed.getByRole("link", { name: /^calendar/ }).waitFor();
  await accessible(framed, "mcp-list");
  await framed.getByRole("link", { name: /^calendar/ }).click();
  await choose(framed, "Server actions", "Sign out");
  await button(framed, "Sign out").click();
  await status(page, "Waiting for you to sign in.");
  await button(framed, "Sign in").click();
  const lost = framed.context().waitForEvent("requestfailed", (request) => request.url().includes("code="));
  await popup(framed, "Open the sign-in page");
  const address = framed.getByLabel("Copy its whole address");
  await address.fill("localhost");
  await button(framed, "Finish").click();
  await framed.locator("cb-alert").getByText("Paste the whole address").waitFor();
  await accessible(framed, "mcp-sign-in");
  await address.fill((await lost).url());
  await button(framed, "Finish").click();
  await status(framed, "Ready.");

  await choose(framed, "Server actions", "Edit");
  await framed.getByLabel("New URL", { exact: true }).fill("https://mcp.calendar.example/other");
  await eventually(() => framed.getByLabel("Authentication").inputValue(), "");
  await framed.getByLabel("Authentication").selectOption("Bearer token");
  await framed.getByLabel("Token", { exact: true }).fill("token-Q7w9z");
  await accessible(framed, "mcp-edit");
  await button(framed, "Save").click();
  await framed.locator("cb-alert").getByText("No MCP server answers at that URL").waitFor();
  await accessible(framed, "mcp-failed");
});

test("an isolated server is reviewed, resumed, taken back and removed", async () => {
  const page = await open(phone);
  await button(page, "Review greeter@2").click();
  const review = await dialog(page, "Add greeter@2").textContent();
  assert.match(review ?? "", /a test.*greeter\.sh bonjour.*sha256:\w{64}.*No network/s);
  await accessible(page, "mcp-review");
  await button(page, "Add").click();
  await status(page, "Paused");
  await policy(page, "greet", "Allow").check();
  await button(page, "Resume").click();
  await status(page, "Ready.");
  await accessible(page, "mcp-worker");
  await button(page, "Go back to revision 1").click();
  await button(page, "Use this revision").click();
  await status(page, "Paused");
  await button(page, "Update to revision 2").waitFor();
  await eventually(() => policy(page, "greet", "Deny").isChecked(), true);
  await choose(page, "Server actions", "Remove server");
  await button(page, "Remove server").click();
  await button(page, "Review greeter@2").waitFor();
  assert.doesNotMatch(await rig.cli("mcp", "list"), /greeter/);
});

test("a changed tool asks, and shows its new definition until it is reviewed", async () => {
  await rig.cli("mcp", "add", "changing", "https://changing.example/mcp");
  for (const [screenName, screen] of Object.entries({ desktop, phone })) {
    await rig.cli("mcp", "allow", "changing", "--all");
    assert.match(
      await rig.cli("mcp", "check", "changing"),
      /ask +hello.*hello has changed.*Schema: +\{"type":"object"\}/s,
    );
    assert.match(await rig.cli("mcp", "list"), /1 of 1, 1 changed/);
    const page = await open(screen);
    await page.getByText("1 changed").waitFor();
    await accessible(page, `mcp-changed-list-${screenName}`);
    await page.getByRole("link", { name: /^changing/ }).click();
    await page.getByText("Schema", { exact: true }).click();
    await page.getByText('"type": "object"').waitFor();
    assert(await policy(page, "hello", "Ask").isChecked());
    await accessible(page, `mcp-changed-${screenName}`);
    await button(page, "Allow this version").click();
    await button(page, "Allow this version").waitFor({ state: "detached" });
    assert.equal((await shown("changing")).tools[0].policy, "allow");
  }
});
