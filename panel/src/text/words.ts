/** Letters and signs that Unicode does not decompose, as users type them. The same table is in the server's fold.go. */
const typedForms: Record<string, string> = {
  ß: "ss",
  ς: "σ",
  ı: "i",
  ø: "o",
  ł: "l",
  đ: "d",
  æ: "ae",
  œ: "oe",
  "’": "'",
  "‘": "'",
};

/** Drops letter case and accents, as the server's search does. The marks of other scripts are part of their spelling. */
export function foldText(text: string): string {
  return text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/\P{ASCII}/gu, (character) => typedForms[character] ?? character);
}

/** Finds where a query's words occur in a text, as ordered ranges that do not overlap. */
export function occurrences(text: string, query: string): [start: number, end: number][] {
  const words = foldText(query).split(/\s+/).filter(Boolean);
  const whole = foldText(text);
  if (!words.some((word) => whole.includes(word))) return [];

  /** Where in the text each unit of the folded text comes from. */
  const starts: number[] = [];
  let offset = 0;
  for (const character of text) {
    for (let units = character < "\x80" ? 1 : foldText(character).length; units > 0; units--) starts.push(offset);
    offset += character.length;
  }
  const pattern = words
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join("|");
  const ranges: [start: number, end: number][] = [];
  for (const { index, 0: word } of whole.matchAll(new RegExp(pattern, "g"))) {
    // A match may begin or end inside a character that folds to several, such as ß.
    let endIndex = index + word.length;
    while (endIndex < starts.length && starts[endIndex] === starts[endIndex - 1]) endIndex++;
    const start = Math.max(starts[index] ?? text.length, ranges.at(-1)?.[1] ?? 0);
    const end = starts[endIndex] ?? text.length;
    if (start < end) ranges.push([start, end]);
  }
  return ranges;
}
