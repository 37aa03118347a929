/**
 * Makes parent's children, from an index on, equal to `wanted`. Nodes and characters that already match
 * stay in place, and with them the reader's selection, focus and scroll position.
 */
export function morph(parent: Node, wanted: Node[], from = 0) {
  let node: ChildNode | null = parent.childNodes[from] ?? null;
  for (const next of wanted) {
    const current = node;
    node = node?.nextSibling ?? null;
    if (!current) parent.appendChild(next);
    else if (current instanceof Text && next instanceof Text) morphText(current, next.data);
    else if (current instanceof Element && next instanceof Element && current.tagName === next.tagName) {
      morphElement(current, next);
    } else current.replaceWith(next);
  }
  while (node) {
    const surplus = node;
    node = node.nextSibling;
    surplus.remove();
  }
}

function morphText(node: Text, text: string) {
  const old = node.data;
  if (old === text) return;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  node.replaceData(same, old.length - same, text.slice(same));
}

function morphElement(element: Element, wanted: Element) {
  for (const name of element.getAttributeNames()) if (!wanted.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  morph(element, [...wanted.childNodes]);
}
