// Text that only looks like Markdown, and the search's marks, without a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { getLeadingBoldText, stripBoldMarkers } from "../src/text/literals.ts";
import { Markdown } from "../src/text/markdown.ts";
import { foldText, occurrences } from "../src/text/words.ts";

const markdown = new Markdown();

/** Renders `source`, without the outer paragraph's tags and with HTML entities decoded. */
function renderHtml(source: string): string {
  const { settled, live } = markdown.render(source);
  const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };
  return (settled + live)
    .trim()
    .replace(/^<p>|<\/p>$/g, "")
    .replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => entities[name] ?? "");
}

const literalExamples = [
  "60*24*30 = 43200",
  "20~30 lux and 5~10",
  "2**3 and 4**2",
  String.raw`\(0.30 \times 12\)`,
  "__init__.py",
  String.raw`C:\Users\_me\*.txt`,
  "width*height*depth, (a+b)*(c+d)*2, x**y + base**exp",
  "about ~5 or ~10, in ~/a and ~/b",
  "温度20~30度，湿度40~60%",
  String.raw`\[ x_{1} * y_{2} \, \{a\} \| b \| \]`,
  String.raw`$a_{1} + \{b\}_{2}$ and $$c^* \, d^*$$`,
  "\\[\na\n=\nb\n- c\n+ d\n\\]",
  String.raw`C:\Program Files\_old\*\(x86)\.git and \\nas\share\_a_`,
  "if __name__ is __main__, call obj.__len__() in a/__pycache__/b",
  "*.yaml, src/**/*.ts, **/*.py and sensor.*_power or light.*",
  "ignore **/node_modules/** and **/build/tmp/**",
  'COUNT(*) and COUNT(*), "*" or "*"',
];

test("arithmetic, ranges, paths and TeX read as written", () => {
  for (const example of literalExamples) assert.equal(renderHtml(example), example);
});

test("ordinary emphasis, escapes, links and code still work", () => {
  const examples = {
    "*a* **b** ***c*** _d_ __bold__ ~~f~~":
      "<em>a</em> <strong>b</strong> <em><strong>c</strong></em> <em>d</em> <strong>bold</strong> <del>f</del>",
    "这是**重点**内容，共**3**台，*斜体*字": "这是<strong>重点</strong>内容，共<strong>3</strong>台，<em>斜体</em>字",
    "**Home Assistant**は**重要**です": "<strong>Home Assistant</strong>は<strong>重要</strong>です",
    "**5**kWh, **B**old and un**believ**able":
      "<strong>5</strong>kWh, <strong>B</strong>old and un<strong>believ</strong>able",
    "**on**/**off**, **/config**, **.env**":
      "<strong>on</strong>/<strong>off</strong>, <strong>/config</strong>, <strong>.env</strong>",
    "**$5** or **$10**, *one.*, (*two*)": "<strong>$5</strong> or <strong>$10</strong>, <em>one.</em>, (<em>two</em>)",
    "_config.yaml_ **a *b* c**": "<em>config.yaml</em> <strong>a <em>b</em> c</strong>",
    "\\*a\\* snake\\_case \\[1\\] 2\\*3 C:\\\\Users": "*a* snake_case [1] 2*3 C:\\Users",
    "[2*3*4](https://example.com/~a/__init__.py)": '<a href="https://example.com/~a/__init__.py">2*3*4</a>',
    "`2*3*4` `C:\\a\\` *b*": "<code>2*3*4</code> <code>C:\\a\\</code> <em>b</em>",
    "~~~py\n2**3 ~ __init__.py\n~~~": '<pre title="py"><code>2**3 ~ __init__.py</code></pre>',
  };
  for (const [source, expected] of Object.entries(examples)) assert.equal(renderHtml(source), expected);
});

test("generated literals read as written beside and inside emphasis, in any block", async () => {
  const joinParts = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((values) => values.join(""));
  const repeatPart = (part: fc.Arbitrary<string>) =>
    fc.array(part, { minLength: 1, maxLength: 3 }).map((values) => values.join(""));
  const number = fc.constantFrom("2", "60", "0.5", "1000");
  const operand = fc.oneof(number, fc.constantFrom("x", "(a+b)", "π"));
  const name = fc.constantFrom("Users", "_me", "__init__", "a_b", "_x_", "v1.2");
  const fileName = fc.constantFrom("*.txt", "__init__.py", "_a_.md", "notes");
  const term = fc.constantFrom("\\times ", "x_{1}", "a^*", "\\,", "\\{b\\}", "c~d", "\\\\ ", "f[0](y)");
  const literal = fc.oneof(
    joinParts(operand, repeatPart(joinParts(fc.constantFrom("*", "**", "+", " * "), operand))),
    joinParts(number, fc.constant("~"), number),
    joinParts(fc.constant("C:\\"), repeatPart(joinParts(name, fc.constant("\\"))), fileName),
    joinParts(fc.constantFrom("in ~/a/", "src/", "a/**/b/"), repeatPart(joinParts(name, fc.constant("/"))), fileName),
    joinParts(fc.constant("\\("), repeatPart(term), fc.constant("\\)")),
  );
  const emphasis = fc.constantFrom(
    ["", "", ""],
    ["**", "<strong>", "</strong>"],
    ["*", "<em>", "</em>"],
    ["~~", "<del>", "</del>"],
  );
  const span = fc.tuple(fc.oneof(literal, fc.constantFrom("word", "重点")), emphasis);
  const blockPrefix = fc.constantFrom("", "- ", "> ", "## ", "| h |\n|---|\n| ");
  await fc.assert(
    fc.property(blockPrefix, fc.array(span, { minLength: 1, maxLength: 4 }), (prefix, spans) => {
      const source = spans.map(([text, [marker]]) => `${marker}${text}${marker}`).join(" and ");
      const expected = spans.map(([text, [, startTag, endTag]]) => `${startTag}${text}${endTag}`).join(" and ");
      const rendered = renderHtml(`${prefix}So ${source} end`);
      assert.equal(/So (.*) end/.exec(rendered)?.[1], expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("an excerpt loses the markers of bold text and nothing else", () => {
  for (const example of literalExamples) assert.equal(stripBoldMarkers(example), example);
  assert.equal(getLeadingBoldText("**Computing 2**10**\n\nFirst,"), "Computing 2**10");
  assert.equal(stripBoldMarkers("**Total:** 2**3, f(**kwargs), `a**b**`"), "Total: 2**3, f(**kwargs), `a**b**`");
});

test("text is folded as the server's search folds it", () => {
  const path = new URL("../../bridge/transcript/testdata/folding.json", import.meta.url);
  const examples: Record<string, string> = JSON.parse(readFileSync(path, "utf8"));
  for (const [text, expected] of Object.entries(examples)) assert.equal(foldText(text), expected);
});

test("a match covers whole characters, however they are folded", () => {
  const findMatches = (text: string, query: string) => occurrences(text, query).map((range) => text.slice(...range));
  assert.deepEqual(findMatches("Hauptstraße in Łódź, don’t", "hauptstrasse lodz don't"), [
    "Hauptstraße",
    "Łódź",
    "don’t",
  ]);
  assert.deepEqual(findMatches("Maße", "mas"), ["Maß"]);
  assert.deepEqual(findMatches("Maße", "s"), ["ß"]);
});
