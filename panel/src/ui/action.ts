import { html, nothing, type ReactiveControllerHost } from "lit";
import "./cb-alert.ts";

export const reason = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Shows a failure in place, if there is one. */
export const alertOf = (error: unknown) => (error ? html`<cb-alert>${error}</cb-alert>` : nothing);

/** Something an element asks of the server: whether it is under way, and why it last failed. */
export class Action {
  busy = false;
  error = "";
  private last = Promise.resolve();
  private readonly host: ReactiveControllerHost;

  constructor(host: ReactiveControllerHost) {
    this.host = host;
  }

  /** Does the work, unless the last is still under way. */
  async run(work: () => Promise<unknown>) {
    if (this.busy) return;
    this.busy = true;
    this.clear();
    try {
      await work();
    } catch (error) {
      this.error = reason(error);
    }
    this.busy = false;
    this.host.requestUpdate();
  }

  /** Does the work after all that was queued before it, so that quick changes all count. It never rejects. */
  queue(work: () => Promise<unknown>) {
    this.clear();
    this.last = this.last.then(async () => {
      await work().catch((error) => {
        this.error = reason(error);
      });
      this.host.requestUpdate();
    });
    return this.last;
  }

  clear() {
    this.error = "";
    this.host.requestUpdate();
  }

  /** The failure, to be shown in place. */
  get alert() {
    return alertOf(this.error);
  }
}
