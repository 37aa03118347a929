import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { windowSize } from "../src/state/transcript.ts";
import { answers, conversation } from "../test/support/user.ts";
import { longest, mainThreadTasks } from "./tasks.ts";

/** A hard fling: 12,000 pixels a second, at 60 frames. */
const pixelsPerFrame = 200;

/** Scrolling from the end of a chat of 10,000 items back to its start, in a page that has just loaded. */
export async function measureScroll(page: Page, chat: string) {
  await page.goto(new URL(`#chat=${chat}`, page.url()).href);
  await page.reload();
  await page.locator("cb-turn-end").waitFor();

  const { frames, longTasks } = await fling(page, -pixelsPerFrame, 20_000);
  const shown = await answers(page);
  assert(shown[0] === "Room 0 has two lamps." && shown.length <= windowSize, "the start of the chat was not reached");
  const p95 = frames.sort((a, b) => a - b)[Math.floor(frames.length * 0.95)] ?? assert.fail("no frame was drawn");

  // Browsers report only tasks over 50 ms, and a trace of the whole way is too large. A short one gives the figure below that.
  const tasks = await mainThreadTasks(page, () => fling(page, pixelsPerFrame, 120));
  return { longestTaskMs: longest([...longTasks, ...tasks]), p95FrameMs: Math.round(p95) };
}

/** Scrolls for so many frames or until the chat's start, and returns the lengths of the frames and of any long tasks. */
function fling(page: Page, pixels: number, mostFrames: number) {
  return conversation(page).evaluate(
    async (box, { pixels, mostFrames }) => {
      const observer = new PerformanceObserver((list) =>
        longTasks.push(...list.getEntries().map(({ duration }) => duration)),
      );
      const [frames, longTasks]: [number[], number[]] = [[], []];
      observer.observe({ type: "longtask" });
      let last = await new Promise(requestAnimationFrame);
      do {
        box.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
      } while (frames.length < mostFrames && (box.scrollTop > 0 || box.querySelector("[early=below]")));
      observer.disconnect();
      return { frames, longTasks };
    },
    { pixels, mostFrames },
  );
}
