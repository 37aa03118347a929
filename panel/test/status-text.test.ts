// What the panel says about failures, limits and answers that came too late.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { desktop, phone, useRig } from "./support/rig.ts";
import {
  accessible,
  answers,
  button,
  composer,
  conversation,
  dialog,
  eventually,
  exhaustive,
  send,
  sidebar,
  submit,
  turnsEnded,
} from "./support/user.ts";

const rig = useRig();

for (const device of exhaustive ? [desktop, phone] : [desktop]) {
  const { width } = device.viewport;

  describe(`at a width of ${width}`, () => {
    test("a Decline that loses to another device's Allow is reported, with a way to stop", async () => {
      await rig.script(`Touch ${width}`, { kind: "run", text: "touch made" }, { kind: "wait", gate: "never" });
      const page = await rig.open(device);
      await page.route("**/api/requests/*/answer", async (route) => {
        await rig.cli("request", "answer", route.request().url().split("/").at(-2) ?? "", "accept");
        await route.continue();
      });
      await send(page, `Touch ${width}`);
      await button(page, "Decline").click();
      await dialog(page, "Your answer came too late").getByText("had already been allowed elsewhere").waitFor();
      await accessible(page, "late-answer");
      await button(page, "Stop the turn").click();
      await turnsEnded(page);
    });

    test("signing out asks first while a turn runs, and its texts stay true after the next sign-in", async () => {
      await rig.script(`Slow ${width}`, { kind: "say", text: "Working on it", gate: "never" });
      const page = await rig.open(device);
      await send(page, `Slow ${width}`);
      await conversation(page).getByText("Working on it").waitFor();
      await send(page, "Queued");
      await sidebar(page);
      await page.getByTitle("Account and status").click();
      await button(page, "Sign out").click();
      await dialog(page, "End 1 running turn?").getByText(`“Slow ${width}”`).waitFor();
      await accessible(page, "sign-out-confirmation");
      await button(page, "Sign out anyway").click();
      await dialog(page, "Account and status").waitFor({ state: "detached" });
      await page.keyboard.press("Escape");
      await turnsEnded(page);
      await composer(page).fill("Refused");
      await submit(page);
      await page.getByText("Not signed in to ChatGPT.").waitFor();

      await rig.cli("login");
      await page.getByText("The queue was paused when the ChatGPT sign-in ended.").waitFor();
      await conversation(page).getByText("The ChatGPT sign-in had ended.").waitFor();
      await eventually(() => page.getByText("Sign in, then").count(), 0);
      await accessible(page, "after-sign-in");
    });

    test("a usage limit's reset time is in the browser's zone, and goes once it has passed", async () => {
      const resetTime = new Date(Math.floor(Date.now() / 60_000 + 90) * 60_000);
      await rig.cloud("usage", { windows: [{ minutes: 300, usedPercent: 100, resetsAt: resetTime }] });
      const item = { type: "usage_limit_reached", resets_at: resetTime.getTime() / 1000 };
      await rig.script(`Limit ${width}`, { kind: "fail", status: 429, item });
      const timeZone = "Asia/Kathmandu";
      const page = await rig.open({ ...device, timezoneId: timeZone, locale: "en-GB" });
      await page.clock.install();
      await send(page, `Limit ${width}`);
      await turnsEnded(page);
      const clockTime = resetTime.toLocaleTimeString("en-GB", { timeZone, hour: "numeric", minute: "2-digit" });
      const getTimes = async (selector: string) => (await page.locator(selector).textContent())?.match(/\d+:\d\d/g);
      assert.deepEqual(await getTimes("cb-turn-end .plain"), [clockTime]);
      assert.deepEqual(await getTimes("cb-usage .resets"), [clockTime]);
      await accessible(page, "usage-limit");

      await page.clock.fastForward("02:00:00");
      await page.getByText("A usage limit had been reached. It has reset since.").waitFor();
      await eventually(() => page.getByText("100% used").count(), 0);
      await rig.cloud("usage", { windows: [{ minutes: 300, usedPercent: 1, resetsAt: resetTime }] });
    });

    test("an answer reads as written, and a search marks a folded word in it and scrolls there", async () => {
      const literal = String.raw`60*24*30 = 43200, 20~30 lux and 5~10, \(0.30 \times 12\), C:\Users\_me\*.txt`;
      const filler = Array.from({ length: 60 }, (_, index) => `Line ${index}.`).join("\n\n");
      await rig.script(`Address ${width}`, {
        kind: "say",
        text: `${filler}\n\n**Haupt**straße, Łódź: ${literal}\n\n${filler}`,
      });
      const chatId = await rig.chat(`Address ${width}`);
      const page = await rig.open(device);
      await (await sidebar(page)).getByRole("button", { name: "Search" }).click();
      await page.getByLabel("Words to find").fill("lodz strasse");
      await page.locator(`dialog a[href$="${chatId}"] mark`, { hasText: "Łódź" }).click();
      const getVisibleMarks = () =>
        page.evaluate(() =>
          [...(CSS.highlights.get("found") ?? [])]
            .filter((range) => range instanceof Range)
            .filter((range) => range.getBoundingClientRect().top > 0 && range.getBoundingClientRect().top < innerHeight)
            .map(String),
        );
      await eventually(getVisibleMarks, ["straße", "Łódź"]);
      assert((await answers(page)).join().includes(`Hauptstraße, Łódź: ${literal}`));
      await accessible(page, "folded-match");
    });
  });
}
