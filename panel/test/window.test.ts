import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import type { Item } from "../src/data/schema";
import {
  shown,
  type Transcript,
  windowSize,
  withDelta,
  withItem,
  withJump,
  withNewer,
  withOlder,
  withSnapshot,
} from "../src/state/transcript.ts";

fc.configureGlobal({ seed: 1, numRuns: 100 });

const item = (seq: number) => ({ seq, text: "" }) as Item;

test("items stay in order and unique, and one older than the loaded page is left for paging", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(20)), fc.boolean(), (seqs, more) => {
      const folded = seqs.reduce((all, seq) => withItem(all, item(seq)), { items: [item(10)], more } as Transcript);
      const wanted = [...new Set([10, ...seqs])].filter((seq) => !more || seq >= 10).sort((a, b) => a - b);
      assert.deepEqual(
        withDelta(folded, { seq: 10, text: "x" }).items,
        wanted.map((seq) => ({ seq, text: seq === 10 ? "x" : "" })),
      );
    }),
  );
});

test("however the reader moves while the chat grows, a bounded and unbroken stretch of it is shown", async () => {
  const move = fc.tuple(fc.constantFrom("older", "newer", "jump", "grow", "grow unwatched", "delta"), fc.nat(300));
  await fc.assert(
    fc.property(fc.array(move, { maxLength: 25, size: "max" }), (moves) => {
      const chat = Array.from({ length: 400 }, (_, n) => item(n + 1));
      const from = (seq: number) => ({ items: chat.slice(seq - 1, seq + 59), more: seq + 59 < chat.length });
      let transcript = { items: chat.slice(-60), more: true } as Transcript;
      for (const [kind, n] of moves) {
        const { items, more } = shown(transcript);
        const [first = 0, last = 0] = [items[0]?.seq, items.at(-1)?.seq];
        if (kind === "older" && more) {
          transcript = withOlder(transcript, { items: chat.slice(0, first - 1).slice(-60), more: first > 61 });
        }
        if (kind === "newer" && transcript.past) transcript = withNewer(transcript, from(last + 1));
        if (kind === "jump") transcript = withJump(transcript, from(chat.length - n));
        if (kind === "delta") {
          const seq = chat.length - n;
          chat[seq - 1] = { ...item(seq), text: `${chat[seq - 1]?.text}x` };
          transcript = withDelta(transcript, { seq, text: "x" });
        }
        for (let added = 0; kind.startsWith("grow") && added < n; added++) {
          transcript = withItem(transcript, item(chat.push(item(chat.length + 1))), kind === "grow");
        }

        const now = shown(transcript);
        const start = now.items[0]?.seq ?? 0;
        assert(now.items.length > 0 && now.items.length <= windowSize);
        assert.deepEqual(now.items, chat.slice(start - 1, start - 1 + now.items.length));
        assert.equal(now.more, start > 1);
        assert.equal(transcript.items.at(-1)?.seq, chat.length);
        if (kind === "grow unwatched") assert.equal(start, first, "items went from under the reader");
        if (kind === "jump") assert.equal(start <= chat.length - n, true, "the match is not shown");
      }
    }),
  );
});

test("a reconnect keeps the reader's place only if nothing has happened", () => {
  const ended = (at: string) => ({ items: [{ ...item(9), kind: "end", at }], more: true }) as Transcript;
  const reading = { ...ended("noon"), past: { items: [item(1)], more: false } };
  assert.equal(withSnapshot(reading, ended("noon")).past, reading.past);
  assert.equal(withSnapshot(reading, ended("dusk")).past, undefined);
});
