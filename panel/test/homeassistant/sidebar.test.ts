import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { phone } from "../support/rig.ts";
import { answers, button, composer, eventually, prompts, send, turnsEnded } from "../support/user.ts";
import { home, inHome, logIn, order, panelOf, picture, visit } from "./home.ts";

const addon = `${home.core}/${home.slug}`;
const path = async (page: Page) => new URL(page.url()).pathname;
const entry = (page: Page, name = home.slug) => page.locator(`#sidebar-panel-${name}`);
const sessions = async () => JSON.parse(await order("sessions")).length;
const heading = (page: Page, name: string) => panelOf(page).getByRole("heading", { name }).waitFor();
const ingressUrl = (page: Page) =>
  page.locator("ha-panel-app iframe").evaluate((frame: HTMLIFrameElement) => frame.src);

/** Switches between Home Assistant's light and dark themes, and waits until the panel has followed. */
async function switchTheme(page: Page, dark: boolean) {
  await inHome(page, `app.dispatchEvent(new CustomEvent("settheme", { detail: { dark: ${dark} } }))`);
  const look = (body: Element) => [getComputedStyle(body).backgroundColor, getComputedStyle(body).colorScheme];
  const wanted = dark ? ["rgb(28, 28, 28)", "dark"] : ["rgb(255, 255, 255)", "light"];
  await eventually(() => panelOf(page).locator("body").evaluate(look), wanted);
}

async function inBothThemes(page: Page, name: string) {
  await switchTheme(page, true);
  await picture(page, `${name}-dark`);
  await switchTheme(page, false);
  await picture(page, `${name}-light`);
}

test("an administrator clicks the sidebar entry and chats, with links and the theme following", async () => {
  const text = "Does ../x or concat(a) cost 50% #1 café?";
  const answer = "No: ../x, concat(a) and 50% #1 café? are only text.";
  await order("cloud/script", { prompt: text, steps: [{ kind: "say", text: answer }] });
  const page = await visit(home.core);
  const panel = panelOf(page);
  await entry(page).click();
  await send(panel, text);
  await turnsEnded(panel);
  assert.deepEqual([await prompts(panel), await answers(panel)], [[text], [answer]]);
  await inBothThemes(page, "desktop-chat");

  const download = async (role: "link" | "menuitem", name: string) => {
    const [file] = await Promise.all([page.waitForEvent("download"), panel.getByRole(role, { name }).click()]);
    return readFile(await file.path(), "utf8");
  };
  await button(panel, "Chat actions").click();
  assert((await download("menuitem", "Export as Markdown")).includes(answer));

  const cookie = (await page.context().cookies()).find(({ name }) => name.startsWith("codex_bridge"));
  assert.deepEqual([cookie?.httpOnly, cookie?.path], [true, `${new URL(await ingressUrl(page)).pathname}api`]);

  const chat = await path(page);
  assert.match(chat, new RegExp(`^/${home.slug}/chat/[\\w-]+$`));
  await panel.getByTitle("Account and status").click();
  await panel.getByRole("link", { name: "Diagnostics" }).click();
  await eventually(() => path(page), `/${home.slug}/diagnostics`);
  await panel.getByText("Commands cannot reach the network").waitFor();
  assert.equal(JSON.parse(await download("link", "Download diagnostics")).ready, true);
  await inBothThemes(page, "desktop-diagnostics");

  await inHome(page, "history.back()");
  await eventually(() => answers(panel), [answer]);
  assert.equal(await path(page), chat);

  // The add-on's other address in Home Assistant, at another address of the home.
  const other = await page.context().newPage();
  await other.goto(`${home.lan}/app${chat}`);
  await logIn(other, "owner");
  await eventually(() => answers(panelOf(other)), [answer]);
  await send(panelOf(other), "from elsewhere");
  await turnsEnded(panel, 2);
  await panelOf(other).getByRole("link", { name: "New chat" }).click();
  await eventually(() => path(other), `/app/${home.slug}`);
});

test("on a phone the panel takes the screen, keeps clear of its edges and opens Home Assistant's menu", async () => {
  const page = await visit(addon, "owner", phone);
  const panel = panelOf(page);
  await send(panel, "What can you do?");
  await turnsEnded(panel);
  assert.equal((await page.locator("ha-panel-app iframe").boundingBox())?.y, 0);

  await inHome(page, `document.documentElement.style.setProperty("--app-safe-area-inset-top", "30px")`);
  await page.setViewportSize({ width: 390, height: 780 });
  await eventually(async () => (await panel.locator("cb-header").boundingBox())?.y, 30);
  await inBothThemes(page, "phone-chat");

  await panel.getByRole("button", { name: /^Chats/ }).click();
  await picture(page, "phone-chats");
  await panel.getByTitle("Account and status").click();
  await panel.getByRole("link", { name: "Diagnostics" }).click();
  await heading(page, "Readiness");
  await inBothThemes(page, "phone-diagnostics");

  const onScreen = async () => (await entry(page).isVisible()) && ((await entry(page).boundingBox())?.x ?? -1) >= 0;
  assert(!(await onScreen()));
  await button(panel, "Home Assistant menu").click();
  await eventually(onScreen, true);
  await picture(page, "phone-menu");

  await page.setViewportSize({ width: 1280, height: 800 });
  await button(panel, "Home Assistant menu").waitFor({ state: "hidden" });
  await eventually(() => inHome(page, "app.hass.kioskMode"), false);
});

test("a test notice reaches Home Assistant's list, and its link leads back", async () => {
  const page = await visit(`${addon}/notifications`);
  await button(panelOf(page), "Send test to Home Assistant's notifications").click();
  await panelOf(page).getByText("The test was sent.").waitFor();
  await picture(page, "desktop-notifications");
  await panelOf(page).getByText("Entity ids").click();
  await panelOf(page).getByText("binary_sensor.codex_bridge_ready").waitFor();
  await picture(page, "desktop-notifications-end");
  await panelOf(page).getByRole("link", { name: "New chat" }).click();

  await page.locator("#sidebar-notifications").click();
  await page
    .locator("notification-drawer a", { hasText: "Open in Codex" })
    .and(page.locator(`[href$="/notifications"]`))
    .click();
  await eventually(() => path(page), `/app/${home.slug}/notifications`);
  await heading(page, "Destinations");
});

test("a demoted administrator loses the open panel and is told why", async () => {
  const user = await order("add-admin");
  const page = await visit(addon, user, phone);
  await composer(panelOf(page)).waitFor();
  await order(`demote/${user}`);
  await heading(page, "Codex is for administrators");
  await button(panelOf(page), "Home Assistant menu").waitFor();
  await picture(page, "phone-refused");
});

test("the session does not outlive a logout", async () => {
  const user = await order("add-admin");
  await order(`demote/${user}`);
  const page = await visit(addon);
  await composer(panelOf(page)).waitFor();
  const status = `${await ingressUrl(page)}api/status`;
  assert.equal((await page.request.get(status)).status(), 200);

  await inHome(page, `app.dispatchEvent(new CustomEvent("hass-logout"))`);
  await logIn(page, user);
  assert.equal(await entry(page).count(), 0);
  // Home Assistant has left the owner's ingress session in the browser. Asking with it would keep a visit alive.

  await eventually(sessions, 0);
  assert.equal((await (await page.request.get(status)).json()).code, "unpaired");
});

test("without Home Assistant's word, a code from the log lets an administrator in, and again later", async () => {
  const page = await visit(home.core);
  await inHome(page, "(window.hassConnection = undefined)");
  const open = () => entry(page).click();
  const panel = panelOf(page);
  await open();
  await panel.getByRole("textbox", { name: "Pairing code" }).fill("wrong");
  await button(panel, "Pair").click();
  await panel.getByText("That pairing code is wrong").waitFor();
  await picture(page, "desktop-code");

  const code = (await order("log")).match(/^[A-Z2-7]{26}$/gm)?.at(-1) ?? assert.fail("no code in the log");
  await panel.getByRole("textbox", { name: "Pairing code" }).fill(code);
  await button(panel, "Pair").click();
  await composer(panel).waitFor();

  await entry(page, "history").click();
  await page.context().clearCookies({ name: /^codex_bridge/ });
  await open();
  await composer(panel).waitFor();
});

test("two open tabs come back by themselves after Core restarts, with the turn and the draft", async () => {
  const steps = [{ kind: "say", text: "Before, ", gate: "core-is-back", rest: "and after." }];
  await order("cloud/script", { prompt: "sit through a restart", steps });
  const first = await visit(addon);
  await send(panelOf(first), "sit through a restart");
  await eventually(() => answers(panelOf(first)), ["Before, "]);
  await composer(panelOf(first)).fill("my draft");
  const second = await first.context().newPage();
  await second.goto(first.url());
  await composer(panelOf(second)).waitFor();

  await order("restart-core");
  await order("cloud/release", { gate: "core-is-back" });
  for (const page of [first, second]) await eventually(() => answers(panelOf(page)), ["Before, and after."]);
  await second.close();
  await eventually(sessions, 1);
  await composer(panelOf(first)).press("Enter");
  await eventually(() => prompts(panelOf(first)), ["sit through a restart", "my draft"]);
});
