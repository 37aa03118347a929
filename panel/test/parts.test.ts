// The parts that pages share, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { ReactiveControllerHost } from "lit";
import type { Chat } from "../src/data/schema";
import { standing } from "../src/shell/standing.ts";
import { formOf, specOf } from "../src/tasks/form.ts";
import { withLineBreaks } from "../src/text/format.ts";
import { Action } from "../src/ui/action.ts";

test("a paused queue is marked, unless there is something more pressing to say", () => {
  const label = (chat: Partial<Chat>) => standing({ id: "a", state: "idle", ...chat } as Chat, [])?.label;
  const paused = "The queue was paused when you stopped a turn.";
  assert.deepEqual(
    [label({}), label({ paused }), label({ paused, unread: true }), label({ paused, outcome: "failed" })],
    [undefined, "Queue paused", "Queue paused", "Failed"],
  );
});

test("queued work runs in order, and goes on after a failure, which is kept", async () => {
  const action = new Action({ requestUpdate() {} } as ReactiveControllerHost);
  const done: string[] = [];
  action.queue(() => new Promise(setImmediate).then(() => done.push("slow")));
  action.queue(() => Promise.reject(new Error("No.")));
  await action.queue(async () => done.push("quick"));
  assert.deepEqual([done, action.error], [["slow", "quick"], "No."]);
});

test("a tool's arguments break at a line end, and not at a backslash before an n", () => {
  assert.equal(withLineBreaks(JSON.stringify("a\nb C:\\new")), '"a\n    b C:\\\\new"');
});

test("the task editor names the field that is missing", () => {
  const form = formOf({ title: "Door" });
  assert.throws(() => specOf({ ...form, title: " " }), /a title/);
  assert.throws(() => specOf({ ...form, cause: "state" }), /an entity/);
  assert.throws(() => specOf({ ...form, cause: "event" }), /an event type/);
});
