// Unsent messages by chat id; the new-chat screen's is under "". Each keystroke is kept in this browser. The server's
// copy, for the user's other devices, costs a write to an SD card, so it follows only after a rest.
import * as api from "../data/api.ts";
import { Saved } from "../data/saved.ts";
import { blank, type Content, merge, same } from "./merge.ts";

/** The id lasts as long as the content does, so sending again after a lost reply cannot send it twice. */
export interface Draft extends Content {
  requestId: string;
}

const restMs = 4000;
const local = new Saved<Draft>("draft", 7);
/** What the server may hold because of this browser; see merge. */
const known = new Saved<Content[]>("draft-known", 7);

/** Removes this browser's copy of a deleted chat's draft. */
export function forgetDraft(chatId: string) {
  local.set(chatId, undefined);
  known.set(chatId, undefined);
}

export class Drafts {
  private readonly timers = new Map<string, number>();
  /** One exchange at a time, so that none acts on a reply that another has overtaken. */
  private exchanges = Promise.resolve();

  constructor(private readonly changed: () => void) {}

  get(chatId: string): Draft {
    return { ...blank, requestId: "", ...local.get(chatId) };
  }

  write(chatId: string, change: Partial<Draft>) {
    const draft = { ...this.get(chatId), requestId: api.newRequestId(), ...change };
    local.set(chatId, same(draft, blank) ? undefined : draft);
    this.pushIn(chatId, restMs);
    this.changed();
  }

  /** Takes out what was sent, and leaves what has been added since. */
  remove(chatId: string, sent: Content) {
    const { text, images } = this.get(chatId);
    this.write(chatId, {
      text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
      images: images.filter((image) => !sent.images.includes(image)),
    });
    this.pushIn(chatId, 0);
  }

  /** Hands the new-chat screen's draft to the chat that was made for it. */
  adopt(chatId: string) {
    const draft = this.get("");
    this.write(chatId, draft);
    this.remove("", draft);
  }

  /** Takes in what the user has typed on another device. */
  pull(chatId: string) {
    this.exchange(async () => {
      if (!same(await this.reconcile(chatId), this.get(chatId))) this.pushIn(chatId, restMs);
    });
  }

  /** Sends every changed draft without waiting for a rest. */
  flush(delayMs = 0) {
    for (const chatId of this.timers.keys()) this.pushIn(chatId, delayMs);
  }

  private pushIn(chatId: string, delayMs: number) {
    const push = async () => {
      const theirs = await this.reconcile(chatId);
      const { text, images } = this.get(chatId);
      const mine = { text, images };
      if (same(mine, theirs)) return;
      known.set(chatId, [theirs, mine]);
      await api.putDraft(chatId, mine);
      this.remember(chatId, mine);
    };
    const start = () => {
      this.timers.delete(chatId);
      this.exchange(push);
    };
    clearTimeout(this.timers.get(chatId));
    if (delayMs) this.timers.set(chatId, window.setTimeout(start, delayMs));
    else start();
  }

  /** Merges the server's draft into the local one as that stands when the reply arrives, and returns the server's. */
  private async reconcile(chatId: string): Promise<Content> {
    const { text, images = [] } = await api.getDraft(chatId);
    const theirs = { text, images };
    const mine = this.get(chatId);
    const merged = merge(mine, theirs, known.get(chatId) ?? [blank]);
    if (!same(merged, mine)) this.write(chatId, merged);
    this.remember(chatId, theirs);
    return theirs;
  }

  private remember(chatId: string, content: Content) {
    known.set(chatId, same(content, blank) ? undefined : [content]);
  }

  /** A failure loses nothing: the local copy stays, and the next exchange tries again. */
  private exchange(work: () => Promise<void>) {
    this.exchanges = this.exchanges.then(work).catch(() => undefined);
  }
}
