import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { fromToken, token } from "../src/data/token.ts";
import { readTable } from "../src/files/csv.ts";
import { listEncodings } from "../src/files/encodings.ts";
import { inWorkspace, resolve, resolveTyped } from "../src/files/paths.ts";
import { fileIn } from "../src/text/links.ts";

const seeded = { seed: 6, numRuns: 300 };

test("a token gives its text back, and holds nothing that ingress would change", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => {
      assert.equal(token(text), Buffer.from(text).toString("base64url"));
      assert.equal(fromToken(token(text)), text);
    }),
    seeded,
  );
});

test("links name files as Codex writes them, and nothing else", () => {
  for (const [href, path] of Object.entries({
    "notes.md": "notes.md",
    "notes.md:12": "notes.md",
    "./src/a%20b.go#L3-L9": "src/a b.go",
    "50% off.txt": "50% off.txt",
    "/config/workspaces/home/a.yaml:3:14": "a.yaml",
    "file:///workspaces/me/data/workspaces/home/workspaces/a": "workspaces/a",
    "sandbox:/config/workspaces/earlier-name/dir/": "dir",
    "../other/secret": "../other/secret",
  })) {
    assert.equal(inWorkspace("home", fileIn(href)), path, href);
  }
  for (const href of [
    "",
    "https://a.test/workspaces/b",
    "//a.test/workspaces/b",
    "www.a.test",
    "/api/status",
    "#pair=X",
    "javascript:alert(1)",
    "JaVa&#115;cript:alert(1)",
    "mailto:a@b.test",
  ]) {
    assert.equal(fileIn(href), "", href);
  }
  assert.deepEqual([resolve("a/b", "../c"), resolve("a/b", "/c"), resolve("a", "..")], ["a/c", "c", "."]);
});

test("CSV is read as spreadsheets save it", async () => {
  for (const [text, rows] of Object.entries({
    "a,b\n1,2\n": [
      ["a", "b"],
      ["1", "2"],
    ],
    "1,5;2,5\n3,5;4,5": [
      ["1,5", "2,5"],
      ["3,5", "4,5"],
    ],
    "Preis\n1,5\n-2,25\n": [["Preis"], ["1,5"], ["-2,25"]],
    "Konto 1\n\nTag;Betrag, EUR\n1.2.;3\n2.2.;4,5": [
      ["Tag", "Betrag, EUR"],
      ["1.2.", "3"],
      ["2.2.", "4,5"],
    ],
    "sep=|\na;b|c\n": [["a;b", "c"]],
    "name,note\nx,a;b\n": [
      ["name", "note"],
      ["x", "a;b"],
    ],
  })) {
    assert.deepEqual([readTable(text).rows, readTable(text).flaw], [rows, ""], text);
  }
  assert.match(readTable('a,b\n1,"open\n2,3').flaw, /^Row 2 has/);

  const cell = fc.string({ unit: fc.constantFrom(...'aé1 ,;\t\n"') });
  const table = fc
    .integer({ min: 2, max: 5 })
    .chain((n) => fc.array(fc.array(cell, { minLength: n, maxLength: n }), { minLength: 1 }));
  await fc.assert(
    fc.property(table, fc.constantFrom(",", ";", "\t"), (body, separator) => {
      const rows = [(body[0] ?? []).map((_, n) => `Column ${n}`), ...body, (body[0] ?? []).map(() => "end")];
      const quoted = (text: string) =>
        /["\n]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
      assert.deepEqual(readTable(rows.map((row) => row.map(quoted).join(separator)).join("\n")).rows, rows);
    }),
    seeded,
  );
});

test("CSV titles, separator hints and decimal commas are told from the header and the columns", () => {
  // Each expected value is the titles, then the rows with their cells joined by a slash.
  for (const [text, expected] of Object.entries({
    "Temperatur\n21,5\n22,5\n19\n": [[], "Temperatur", "21,5", "22,5", "19"],
    "Temperatur, innen\n21,5 °C\n19 °C\n": [[], "Temperatur, innen", "21,5 °C", "19 °C"],
    "Amount\n1,234,567\n12\nn/a\n": [[], "Amount", "1,234,567", "12", "n/a"],
    "Keller\n\nTemperatur\n21,5\n19\n": [["Keller"], "Temperatur", "21,5", "19"],
    "Name\nAnna\nMeier, Bo\nCy\n": [[], "Name", "Anna", "Meier, Bo", "Cy"],
    "x,y\n21,5\n22,5\n": [[], "x/y", "21/5", "22/5"],
    "Report, 2026\nday,in,out\nMon,1,2\n": [["Report, 2026"], "day/in/out", "Mon/1/2"],
    "in,out\nMon,1,2\nTue,3,4\n": [[], "in/out", "Mon/1/2", "Tue/3/4"],
    "Report\nday,kWh\n1,2\n": [["Report"], "day/kWh", "1/2"],
    "Report, May\nday;kWh\n1;2,5\n": [["Report, May"], "day/kWh", "1/2,5"],
    "Report;;\n;;\nday;room;kWh\n1;a;2\n": [["Report"], "day/room/kWh", "1/a/2"],
    "Account;123\nday;a;b;c\n1;2;3;4\n2;3;4;5": [["Account;123"], "day/a/b/c", "1/2/3/4", "2/3/4/5"],
    ",value\n0,a\n": [[], "/value", "0/a"],
    "name,\nanna,1\n": [[], "name/", "anna/1"],
    "a,b,,\n1,2,3,4\n": [[], "a/b//", "1/2/3/4"],
    "Temperatur\nNaN\n21,5\n19\n": [[], "Temperatur", "NaN", "21,5", "19"],
    'a, b\n1, "x, y"\n': [[], "a/b", "1/x, y"],
    "a;b;\n1;2;\n;;\n": [[], "a/b", "1/2"],
    "```csv\na,b\n1,2\n```\n": [[], "a/b", "1/2"],
    '"sep=;"\na;b,c\n': [[], "a/b,c"],
    "sep=;;;\na;b;c\n": [[], "a/b/c"],
    '"SEP=,",\na,b\n': [[], "a/b"],
  })) {
    const { titles, rows } = readTable(text);
    assert.deepEqual([titles, ...rows.map((row) => row.join("/"))], expected, text);
  }
  assert.deepEqual(readTable("t\n21,5\n", ",").rows.at(-1), ["21", "5"]);
});

test("the encodings of the user's languages come first", () => {
  for (const [tags, expected] of Object.entries({
    "pl en": "Windows-1250",
    "ja-JP": "Shift_JIS",
    "zh-TW": "Big5",
    "sr-Latn": "Windows-1250",
    "en-US@posix uk": "Windows-1251",
  })) {
    assert.equal(listEncodings(tags.split(" "))[0]?.name, expected, tags);
  }
});

test("a typed path that names a directory keeps its trailing slash", () => {
  const resolved = ["archive/", "..", "/", "b.txt", "v1.", " "].map((typed) => resolveTyped("a", typed));
  assert.deepEqual(resolved, ["a/archive/", "./", "./", "a/b.txt", "a/v1.", ""]);
});
