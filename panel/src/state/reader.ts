import * as api from "../data/api.ts";
import type { Event, Item } from "../data/schema";
import { painted } from "../ui/painted.ts";
import {
  shown,
  type Transcript,
  withDelta,
  withItem,
  withJump,
  withNewer,
  withOlder,
  withSnapshot,
} from "./transcript.ts";

/** A page is drawn this many items to a frame, so that scrolling goes on meanwhile. */
const itemsPerFrame = 4;

/** One visit to one chat: its transcript, and where in it the user reads. */
export class Reader {
  transcript?: Transcript;
  /** The view keeps to the end. */
  following = true;

  constructor(
    readonly chatId: string,
    private readonly changed: () => void,
  ) {}

  fold({ transcript, chat, item, delta, queue, problem }: Event) {
    // Either may answer a watch that the user has since left behind.
    if (transcript || problem) {
      this.transcript = transcript?.chat.id === this.chatId ? withSnapshot(this.transcript, transcript) : undefined;
    }
    if (!this.transcript) return;
    if (chat?.id === this.chatId) this.transcript = { ...this.transcript, chat };
    if (item) this.transcript = withItem(this.transcript, item, this.following);
    if (delta) this.transcript = withDelta(this.transcript, delta);
    if (queue) this.transcript = { ...this.transcript, queue };
  }

  readonly loadOlder = async () => {
    let edge = this.edge(0);
    if (!edge) return;
    const { items, more } = await api.itemsBefore(this.chatId, edge);
    while (this.transcript && this.edge(0) === edge) {
      const some = items.splice(-itemsPerFrame);
      this.show(withOlder(this.transcript, { items: some, more: more || items.length > 0 }));
      edge = this.edge(0);
      if (!items.length) return;
      await painted();
    }
  };

  readonly loadNewer = async () => {
    let edge = this.edge(-1);
    if (!edge) return;
    const { items, more } = await api.itemsFrom(this.chatId, edge + 1);
    while (this.transcript?.past && this.edge(-1) === edge) {
      const some = items.splice(0, itemsPerFrame);
      this.show(withNewer(this.transcript, { items: some, more: more || items.length > 0 }));
      edge = this.edge(-1);
      if (!items.length) return;
      await painted();
    }
  };

  /** Makes sure that an item is among those shown. */
  async reach(seq: number) {
    if (this.transcript && shown(this.transcript).items.some((item) => item.seq === seq)) return;
    const page = await api.itemsFrom(this.chatId, seq);
    if (page.items[0]?.seq !== seq) throw new Error("That message is no longer in this chat.");
    if (this.transcript) this.show(withJump(this.transcript, page));
  }

  returnToEnd() {
    if (this.transcript?.past) this.show({ ...this.transcript, past: undefined });
  }

  /** Returns the message that began `turn`, however far back it is, followed by those that steered it. */
  async getUserMessages(turn: string): Promise<Item[]> {
    let { items = [], more = false } = this.transcript ?? {};
    const messages: Item[] = [];
    for (;;) {
      messages.unshift(...items.filter((item) => item.turn === turn && item.kind === "user"));
      if (messages[0] && !messages[0].message) return messages;
      if (!more || !items[0]) throw new Error("The message that began this turn could not be found. Type it again.");
      ({ items, more } = await api.itemsBefore(this.chatId, items[0].seq));
    }
  }

  private edge(index: 0 | -1): number | undefined {
    return this.transcript && shown(this.transcript).items.at(index)?.seq;
  }

  private show(transcript: Transcript) {
    this.transcript = transcript;
    this.changed();
  }
}
