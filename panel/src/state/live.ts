import type { ReactiveControllerHost } from "lit";
import { alertOf, reason } from "../ui/action.ts";
import { listen } from "../ui/listen.ts";
import { loading } from "../ui/styles.ts";
import { changes } from "./store.ts";

/** What a page reads from the server, read again whenever the server says that its subject has changed. */
export class Live<T> {
  value?: T;
  error = "";
  private reading = false;
  private stale = false;

  constructor(
    private readonly host: ReactiveControllerHost,
    subject: string,
    private readonly read: () => Promise<T>,
  ) {
    for (const type of [subject, "all"]) listen(host, changes, type, () => this.refresh());
    host.addController({ hostConnected: () => queueMicrotask(() => this.refresh()) });
  }

  /** One read is under way at a time, so the last to arrive is the newest. */
  async refresh() {
    this.stale = true;
    if (this.reading) return;
    for (this.reading = true; this.stale; this.host.requestUpdate()) {
      this.stale = false;
      try {
        this.value = await this.read();
        this.error = "";
      } catch (error) {
        this.error = reason(error);
      }
    }
    this.reading = false;
  }

  /** The failure, to be shown in place. */
  get alert() {
    return alertOf(this.error);
  }

  /** The failure, or that the first read is under way. */
  get standIn() {
    return this.value === undefined && !this.error ? loading : this.alert;
  }
}
