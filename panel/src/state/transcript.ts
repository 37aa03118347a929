// The open chat. Each function returns a new transcript and keeps untouched items as they are,
// so that a change redraws one item.
import type { Delta, Item, ItemPage, Snapshot } from "../data/schema";

/** The most items that are shown at once, however long the chat is. */
export const windowSize = 240;

/** `items` is always the live end of the chat. */
export interface Transcript extends Snapshot {
  /** An earlier stretch, which is shown instead while the reader is far from the end. */
  past?: ItemPage;
}

export const shown = (transcript: Transcript): ItemPage => transcript.past ?? transcript;

/** Past the window's size the oldest items make room, but not under the eyes of a reader who has scrolled up. */
export function withItem(transcript: Transcript, item: Item, following = true): Transcript {
  const { items, more } = transcript;
  const past = transcript.past && { ...transcript.past, items: updated(transcript.past.items, [item]) };
  const before = items.findLastIndex(({ seq }) => seq < item.seq) + 1;
  const known = items[before]?.seq === item.seq;
  if (more && before === 0 && !known) return { ...transcript, past };
  const all = items.toSpliced(before, known ? 1 : 0, item);
  const leftBehind = all.length > windowSize && !following ? { items, more } : undefined;
  return { ...transcript, ...newest(all, more), past: past ?? leftBehind };
}

export function withDelta(transcript: Transcript, delta: Delta): Transcript {
  const find = (page?: ItemPage) => page?.items.findLast(({ seq }) => seq === delta.seq);
  const item = find(transcript) ?? find(transcript.past);
  return item ? withItem(transcript, { ...item, text: item.text + delta.text }) : transcript;
}

/** Adds the items just before those shown. */
export function withOlder(transcript: Transcript, { items, more }: ItemPage): Transcript {
  const all = [...updated(items, transcript.items), ...shown(transcript).items];
  if (!transcript.past && all.length <= windowSize) return { ...transcript, items: all, more };
  return { ...transcript, past: { items: all.slice(0, windowSize), more } };
}

/** Adds the items just after those shown, and goes live again once they reach the end. */
export function withNewer(transcript: Transcript, page: ItemPage): Transcript {
  const { items, more } = shown(transcript);
  const all = [...items, ...updated(page.items, transcript.items)];
  const firstLive = transcript.items[0]?.seq ?? 0;
  if (page.more || (all.at(-1)?.seq ?? 0) < firstLive) return { ...transcript, past: newest(all, more) };
  const earlier = all.filter(({ seq }) => seq < firstLive);
  const joined = newest([...earlier, ...transcript.items], earlier.length ? more : transcript.more);
  return { ...transcript, ...joined, past: undefined };
}

/** Shows a page from anywhere in the chat. */
export function withJump(transcript: Transcript, page: ItemPage): Transcript {
  return withNewer({ ...transcript, past: { items: [], more: (page.items[0]?.seq ?? 0) > 1 } }, page);
}

/** Takes a new snapshot. After a reconnect that missed nothing, the reader keeps their place. */
export function withSnapshot(old: Transcript | undefined, snapshot: Snapshot): Transcript {
  const end = snapshot.items.at(-1);
  const unchanged = old && end?.kind === "end" && JSON.stringify(old.items.at(-1)) === JSON.stringify(end);
  return unchanged ? { ...old, chat: snapshot.chat, queue: snapshot.queue } : snapshot;
}

const newest = (items: Item[], more: boolean): ItemPage => ({
  items: items.slice(-windowSize),
  more: more || items.length > windowSize,
});

const updated = (items: Item[], fresher: Item[]) =>
  items.map((item) => fresher.find(({ seq }) => seq === item.seq) ?? item);
