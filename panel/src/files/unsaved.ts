import { Saved } from "../data/saved.ts";
import type { FileEdit } from "../data/schema";

/** A text that is being edited. `was` is the file's text at `version`, and is unknown after a reload. */
export interface Editing extends FileEdit {
  was?: string;
}

const retentionDays = 30;

/** Open edits by workspace/path. Those with changes are also in local storage, so they survive a reload. */
class Unsaved {
  private readonly open = new Map<string, Editing>();
  private readonly stored = new Saved<FileEdit>("file-edit", retentionDays);

  constructor() {
    addEventListener("beforeunload", (event) => this.stored.hasUnstoredValues() && event.preventDefault());
  }

  get(key: string): Editing | undefined {
    const editing = this.open.get(key) ?? this.stored.get(key);
    if (editing) this.open.set(key, editing);
    return editing;
  }

  hasChanges(key: string): boolean {
    return this.stored.get(key) !== undefined;
  }

  /** Call it again after each change to `editing`. */
  set(key: string, editing: Editing) {
    const { was, ...edit } = editing;
    this.open.set(key, editing);
    this.stored.set(key, edit.text === was ? undefined : edit);
  }

  delete(key: string) {
    this.open.delete(key);
    this.stored.set(key, undefined);
  }

  /** Rekeys the edits at and below `from`, or drops them if `to` is absent. */
  move(from: string, to?: string) {
    for (const key of new Set([...this.open.keys(), ...this.stored.listKeys()])) {
      const editing = `${key}/`.startsWith(`${from}/`) && this.get(key);
      if (!editing) continue;
      this.delete(key);
      if (to) this.set(to + key.slice(from.length), editing);
    }
  }
}

export const unsaved = new Unsaved();
