import type { ReactiveControllerHost } from "lit";
import { alertOf, reason } from "../ui/action.ts";

/** A search as it is typed. It asks after a pause, and heeds only the answer to the last question. */
export class Lookup<Query, Found> {
  found?: Found;
  error = "";
  private timer = 0;

  constructor(
    private readonly host: ReactiveControllerHost,
    public query: Query,
    private readonly find: (query: Query) => Promise<Found | undefined>,
  ) {}

  ask(query: Query, afterMs = 150) {
    this.query = query;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(async () => {
      try {
        const found = await this.find(query);
        if (query === this.query) this.show(found);
      } catch (error) {
        if (query === this.query) this.show(undefined, reason(error));
      }
    }, afterMs);
    this.host.requestUpdate();
  }

  show(found?: Found, error = "") {
    [this.found, this.error] = [found, error];
    this.host.requestUpdate();
  }

  get alert() {
    return alertOf(this.error);
  }
}
