import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Lexer, type Token, walkTokens } from "marked";
import { modelChoices } from "../src/composer/choices.ts";
import { blank, type Content, merge } from "../src/composer/merge.ts";
import { invocation, suggestions } from "../src/composer/slash.ts";
import type { Model, Switch } from "../src/data/schema";
import { originalCode } from "../src/text/code.ts";
import { parseDiff } from "../src/text/diff.ts";
import { duration, revealed, terminalText } from "../src/text/format.ts";
import { Markdown } from "../src/text/markdown.ts";
import { occurrences } from "../src/text/words.ts";
import type { Command } from "../src/ui/command.ts";
import { firstLoadGzipBytes } from "./support/bundle.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });

test("Markdown drawn as it streams equals Markdown drawn at once", async () => {
  const line = fc.constantFrom(
    ...["", "", "", "Some **bold** words", "# Title", "#tag", "===", "---", "> quote", "<div>", "```", "~~~js"],
    ...["- item", "  - inner", "1. one", "123456789. many", "  continued", "    indented", "| a | b |", "|---|---|"],
  );
  const markdown = new Markdown();
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 20, size: "max" }), fc.integer({ min: 1, max: 9 }), (lines, step) => {
      const source = lines.join("\n");
      let [drawn, from, last] = ["", 0, ""];
      for (let end = step; end < source.length + step; end += step) {
        const { settled, length, live } = markdown.render(source.slice(from, end));
        [drawn, from, last] = [drawn + settled, from + length, live];
      }
      const whole = markdown.render(source);
      assert.equal(drawn + last, whole.settled + whole.live);
    }),
  );
});

test("only the last block of Markdown stays live", () => {
  assert.equal(new Markdown().render("One.\n\n- two\n\nThe third is still").live, "<p>The third is still</p>\n");
});

test("a diff keeps every line, even those that look like headers, and may be cut anywhere", async () => {
  const text = fc.oneof(fc.constantFrom("-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x"), fc.string());
  const file = fc.record({
    name: fc.string({ minLength: 1, unit: "binary" }),
    lines: fc.array(fc.tuple(fc.constantFrom("+", "-", " "), text)),
  });
  const kinds = { "+": "added", "-": "removed", " ": "context" };
  await fc.assert(
    fc.property(fc.array(file), fc.nat(400), (files, cut) => {
      const diff = files
        .flatMap(({ name, lines }) => {
          const [from, to] = [JSON.stringify(`a/${name}`), JSON.stringify(`b/${name}`)];
          return [
            `diff --git ${from} ${to}`,
            `--- ${from}`,
            `+++ ${to}`,
            "@@ -1 +1 @@",
            ...lines.map((parts) => parts.join("")),
          ];
        })
        .join("\n");
      assert.deepEqual(
        parseDiff(diff).map(({ to, lines }) => [to, lines.map(({ kind, text }) => [kind, text])]),
        files.map(({ name, lines }) => [name, lines.map(([sign, text]) => [kinds[sign], text])]),
      );
      assert(parseDiff(diff.slice(0, cut)).length <= files.length);
    }),
  );
});

test("code is found again as it was written, whatever its line ends and nesting", async () => {
  const line = fc.constantFrom("a", "a", "\tb\tc", "  d  ", "> e", "", "é<&>");
  const block = fc.record({
    lines: fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n"))),
    nest: fc.constantFrom(["", ""], ["- ", "  "], ["> ", "> "], ["10. ", "    "]),
  });
  await fc.assert(
    fc.property(fc.array(block), (blocks) => {
      const written = blocks.map(({ lines }) => [...lines.map((parts) => parts.join("")), "a"]);
      const source = blocks
        .map(
          ({ nest: [first, margin] }, n) =>
            `a\n\n${first}~~~\r\n${margin}${written[n]?.join(margin)}\r\n${margin}~~~\n\n`,
        )
        .join("");
      const shown: string[] = [];
      walkTokens(Lexer.lex(source), (token: Token) => void (token.type === "code" && shown.push(token.text)));
      const wanted = written.map((lines) => lines.join(""));
      assert.deepEqual(originalCode(source, shown), wanted);
    }),
  );
  assert.deepEqual(originalCode("a\r\n\r\n    a\r\n    b\r\n", ["a\nb"]), ["a\r\nb"]);
});

test("merging drafts loses nothing that either side has typed", async () => {
  const content = fc.record(
    { text: fc.constantFrom("", "a", "ab", "c"), images: fc.subarray(["x", "y"]) },
    { noNullPrototype: true },
  );
  const holds = (whole: Content, part: Content) =>
    whole.text.includes(part.text) && part.images.every((image) => whole.images.includes(image));
  await fc.assert(
    fc.property(content, content, content, (mine, theirs, old) => {
      for (const side of [mine, theirs]) {
        assert(JSON.stringify(side) === JSON.stringify(old) || holds(merge(mine, theirs, [old]), side));
      }
      assert.deepEqual(merge(old, theirs, [old]), theirs);
      assert.deepEqual(merge(blank, theirs, [old, theirs]), blank, "a sent draft came back");
    }),
  );
});

test("words are found whatever their case and accents, and signs are only signs", async () => {
  const found = (text: string, query: string) => occurrences(text, query).map((range) => text.slice(...range));
  assert.deepEqual(found("😀 Café, cafe\u0301 (a.b) axb", "CAFE (a.b)"), ["Café", "cafe\u0301", "(a.b)"]);
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.string({ unit: "grapheme" }), (before, after) => {
      assert(found(`${before} Éclair ${after}`, "eclair").includes("Éclair"));
    }),
  );
});

test("only a command's own name after a slash is a command", () => {
  const commands = [{ name: "archived" }, { name: "archive" }, { name: "goal", takesText: true }] as Command[];
  const offered = (text: string) => suggestions(text, commands).map(({ name }) => name);
  assert.deepEqual(["/ARCHIVE", "/g", "/etc", "a /g"].map(offered), [["archive", "archived"], ["goal"], [], []]);
  assert.deepEqual(
    ["/goal be\ntidy", "/archive ", "/archive the logs", "/goal/x y"].map(
      (text) => invocation(text, commands)?.argument,
    ),
    ["be\ntidy", "", undefined, undefined],
  );
});

test("the Daybreak switch rules models out, and an alias is offered only to a chat on one", () => {
  const models = [
    { id: "plain", programs: [] as string[], default: true },
    { id: "both", programs: ["standard", "daybreakBlue"] },
    { id: "red", programs: ["daybreakRed"] },
    { id: "alias", programs: ["daybreakBlue"], alias: true },
  ] as Partial<Model>[] as Model[];
  const open = (saved: string, daybreak: Switch) =>
    modelChoices(models, saved, daybreak).flatMap(({ value, unavailable }) => (unavailable ? [] : value));
  assert.deepEqual(open("", ""), ["", "plain", "both", "red"]);
  assert.deepEqual(open("", "on"), ["both", "red"]);
  assert.deepEqual(open("typed", "off"), ["", "plain", "both", "typed"]);
  assert.deepEqual(open("alias", "on"), ["both", "red", "alias"]);
});

test("text is shown as it would act", () => {
  assert.equal(terminalText("\x1b[1m10%\r100%\x1b[0m\r\ndone"), "100%\ndone");
  assert.equal(revealed("rm \u202etxt\r\n\tok"), "rm ⟨U+202E⟩txt⟨U+000D⟩\n\tok");
  assert.deepEqual([-5, 59_600, 3_660_000].map(duration), ["0s", "1m 0s", "1h 1m"]);
});

test("the first load is at most 120 kB gzipped", () => {
  const bytes = firstLoadGzipBytes();
  assert(bytes > 30_000 && bytes <= 120_000, `it is ${bytes} bytes`);
});
