const fence = /^([ \t>]*(?:(?:[-*+]|\d+[.)]) +)*)(?:```|~~~)/;
const lineEnd = /\r?\n$|\r$/;
const bare = (line = "") => line.replace(/[\s>]/g, "");

/**
 * Gives the characters that Markdown's code blocks were written with. Rendering makes every line end "\n" and may
 * turn tabs into spaces, so each of `blocks`, the text of all of them in order, is looked up in the source again.
 */
export function originalCode(source: string, blocks: string[]): string[] {
  const lines = source.match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
  let from = 0;
  return blocks.map((block) => {
    const shown = block.split("\n");
    for (let at = from; at < lines.length; at++) {
      const margin = at > from ? fence.exec(lines[at - 1] ?? "")?.[1] : undefined;
      if (margin === undefined && !/^[ >]*( {4}|\t)/.test(lines[at] ?? "")) continue;
      if (!shown.every((line, n) => bare(line) === bare(lines[at + n]))) continue;
      from = at + shown.length + (margin === undefined ? 0 : 1);
      const nesting = new RegExp(`^${margin?.replace(/[^>\t]/g, " ").replace(/./g, "$&?")}`);
      return lines
        .slice(at, at + shown.length)
        .map((line, n) =>
          margin === undefined ? shown[n] + (lineEnd.exec(line)?.[0] ?? "") : line.replace(nesting, ""),
        )
        .join("")
        .replace(lineEnd, "");
    }
    return block;
  });
}
