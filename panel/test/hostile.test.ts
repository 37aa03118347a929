import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { phone, useRig } from "./support/rig.ts";
import { button, choose, conversation, picker, send, sidebar, turnsEnded, violations } from "./support/user.ts";

const rig = useRig();

const markup = "<img src=x onerror=alert(1)><script>alert(1)</script>";
const payload = `${markup} ![p](https://example.invalid/p.png) [j](javascript:alert(1))`;

/** Opens the panel, with a check that no text has become a live element, a dialog of the browser's or a request. */
async function openWatched(): Promise<[Page, () => Promise<void>]> {
  const page = await rig.open(phone);
  const effects: string[] = [];
  page.on("dialog", (dialog) => effects.push(dialog.type()));
  page.on("request", (request) => {
    if (!/^(api\/|assets\/|$)/.test(request.url().replace(rig.url, ""))) effects.push(request.url());
  });
  const live =
    "img, script, iframe, style, svg[onload], [onerror], [onmouseover], a[href^=javascript], .prose :is(form, input, [style])";
  return [page, async () => assert.deepEqual([await page.locator("body").locator(live).count(), effects], [0, []])];
}

test("hostile Markdown runs no script, loads nothing and links only to the web", async () => {
  const hostile = [
    "<script>document.title = 'owned'</script>",
    "<img src=x onerror=\"document.title = 'owned'\">",
    "<svg onload=alert(1)></svg> <iframe src=/></iframe> <style>* { display: none }</style> <form><input></form>",
    "![pixel](https://example.invalid/pixel.png) ![inline](data:image/svg+xml,<svg/>)",
    "[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) [c](/api/status) [d](//example.invalid) [e](#pair=X) [f][ref]",
    '[web](https://example.invalid/ "\\" onmouseover=\\"alert(1)")',
    '```"><img/src=x>\n</code></pre><img src=x>\n```',
    "[ref]: data:text/html,hello",
  ].join("\n\n");
  await rig.script("be hostile", { kind: "say", text: hostile, chunk: 9, paceMs: 5 });
  const [page, inert] = await openWatched();
  await send(page, "be hostile <img src=x>");
  await turnsEnded(page);
  await conversation(page).getByText("<script>document.title = 'owned'</script>").waitFor();
  await conversation(page).locator("figure").waitFor();
  const links = await conversation(page)
    .getByRole("link")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  assert.deepEqual(links, ["https://example.invalid/pixel.png", "https://example.invalid/"]);
  await inert();
});

test("hostile questions, plans, checklists, file names, output, titles and snippets stay text", async () => {
  await rig.script(
    "plan badly",
    { kind: "ask", text: payload, options: [markup, `b: ${markup}`] },
    { kind: "propose", text: payload },
  );
  await rig.script(
    "Implement this plan",
    { kind: "checklist", text: `[>] ${payload}` },
    { kind: "search", text: payload, codeMode: true },
    { kind: "run", text: `printf '%s\\033]8;;https://example.invalid\\007' '${payload}'` },
    { kind: "patch", text: `*** Add File: <img src=x onerror=alert(1)>.txt\n+${payload}` },
    { kind: "askAsync", text: payload, options: [markup] },
  );
  const [page, inert] = await openWatched();
  const shows = (selector: string, text = markup) => page.locator(selector).getByText(text).first().waitFor();
  await picker(page, "Mode").selectOption("auto");
  await send(page, "/plan ");
  await send(page, `${markup} plan badly`);
  await shows("cb-question");
  await inert();
  await page.getByRole("radio").first().check();
  await button(page, "Answer").click();
  await button(page, "Implement this plan").click();
  await turnsEnded(page, 2);
  for (const step of await conversation(page).locator("summary").all()) await step.click();
  for (const selector of ["h1", "cb-plan", "cb-checklist", "cb-question", ".question", ".output", "cb-diff", "p.line"])
    await shows(selector);
  await shows("cb-diff .name", "<img src=x onerror=alert(1)>.txt");
  assert.deepEqual(await violations(page), []);

  await choose(page, "Chat actions", "Delete");
  await shows("cb-form");
  await inert();
  await button(page, "Cancel").click();
  await (await sidebar(page)).getByRole("button", { name: "Search" }).click();
  await page.getByLabel("Words to find").fill("<script>alert(1)");
  await shows(".snippet");
  await inert();
});

// The name is swapped in the stream, so that this holds whatever names Codex lets through.
test("a hostile sub-agent name stays text", async () => {
  await rig.script("delegate", { kind: "spawn", agent: "mole", text: "dig" });
  await rig.script("dig", { kind: "run", text: "touch hole" });
  const [page, inert] = await openWatched();
  await page.routeWebSocket("**/api/stream", (socket) => {
    socket.connectToServer().onMessage((events) => socket.send(String(events).replaceAll("mole", markup)));
  });
  await page.reload();
  await send(page, "delegate");
  for (const selector of ["cb-approval", ".delegated", "cb-step"])
    await page.locator(selector).getByText(markup).first().waitFor();
  await inert();
  await button(page, "Decline").click();
});
