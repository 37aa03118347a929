/** What a draft holds. */
export interface Content {
  text: string;
  images: string[];
}

export const blank: Content = { text: "", images: [] };

export const same = (a: Content, b: Content) => a.text === b.text && String(a.images) === String(b.images);

/**
 * Joins this browser's draft with the server's. `known` is what the server last held for certain, followed by
 * whatever this browser may have put there since. A side that has not changed gives way; if both have, both are kept.
 */
export function merge(mine: Content, theirs: Content, known: Content[]): Content {
  if (known.some((old) => same(old, theirs))) return mine;
  if (same(mine, known[0] ?? blank)) return theirs;
  const whole = [mine.text, theirs.text].find((text) => text.includes(mine.text) && text.includes(theirs.text));
  return { text: whole ?? `${theirs.text}\n\n${mine.text}`, images: [...new Set([...theirs.images, ...mine.images])] };
}
