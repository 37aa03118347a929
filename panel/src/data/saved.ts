// What this browser remembers. Keys are prefixed, because Home Assistant's own storage shares the origin.

const prefix = `codex-bridge:${location.pathname}:`;
const dayMs = 86_400_000;

/** Values of one kind by key, each kept for some days. Where storage is full or refused they last as long as the page. */
export class Saved<T> {
  private readonly unstored = new Map<string, T | undefined>();
  private readonly prefix: string;

  constructor(
    kind: string,
    private readonly days: number,
  ) {
    this.prefix = `${prefix}${kind}:`;
    try {
      for (const name of Object.keys(localStorage)) {
        if (name.startsWith(this.prefix) && !this.get(name.slice(this.prefix.length))) localStorage.removeItem(name);
      }
    } catch {
      // Storage is refused, so nothing in it can have expired.
    }
  }

  get(key: string): T | undefined {
    if (this.unstored.has(key)) return this.unstored.get(key);
    try {
      const { value, at } = JSON.parse(localStorage.getItem(this.prefix + key) ?? "{}");
      return Date.now() - at < this.days * dayMs ? value : undefined;
    } catch {
      return undefined;
    }
  }

  listKeys(): string[] {
    const keys = [...this.unstored.keys()];
    try {
      const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
      return [...keys, ...names.map((name) => name.slice(this.prefix.length))];
    } catch {
      return keys;
    }
  }

  /** Reports whether storage has refused a value, which a reload would then lose. */
  hasUnstoredValues(): boolean {
    return [...this.unstored.values()].some((value) => value !== undefined);
  }

  set(key: string, value: T | undefined) {
    try {
      if (value === undefined) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, JSON.stringify({ value, at: Date.now() }));
      this.unstored.delete(key);
    } catch {
      this.unstored.set(key, value);
    }
  }
}
