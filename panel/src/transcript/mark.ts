import { occurrences } from "../text/words.ts";

const mostMarks = 200;

/** Highlights a query's words in an element without touching its nodes, and returns the first. */
export function markWords(element: Element, query: string): Range | undefined {
  // Emphasis and syntax highlighting can split a word over several nodes.
  const nodes = [...textNodes(element)];
  const ranges: Range[] = [];
  const matches = occurrences(nodes.map(({ data }) => data).join(""), query).slice(0, mostMarks);
  let nodeOffset = 0;
  for (const node of nodes) {
    for (const [start, end] of matches) {
      if (end <= nodeOffset || start >= nodeOffset + node.length) continue;
      const range = new Range();
      range.setStart(node, Math.max(start - nodeOffset, 0));
      range.setEnd(node, Math.min(end - nodeOffset, node.length));
      ranges.push(range);
    }
    nodeOffset += node.length;
  }
  // Where this is missing, the tint of the whole message has to do.
  CSS.highlights?.set("found", new Highlight(...ranges));
  return ranges[0];
}

function* textNodes(node: Node): Generator<Text> {
  if (node instanceof Text) yield node;
  if (!(node instanceof Element) || node.matches(".unseen, button")) return;
  for (const child of (node.shadowRoot ?? node).childNodes) yield* textNodes(child);
}
