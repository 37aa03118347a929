import type { ReactiveControllerHost } from "lit";

/** setTimeout fires at once for a delay of more than 24 days. */
const maxDelayMs = 86_400_000;

/** Renders `host` again when the next of `getTimes` has passed, for text that depends on the clock. */
export function updateAtTimes(host: ReactiveControllerHost, getTimes: () => (string | undefined)[]) {
  let timer = 0;
  const cancelUpdate = () => clearTimeout(timer);
  const scheduleUpdate = () => {
    cancelUpdate();
    const delays = getTimes()
      .map((time) => Date.parse(time ?? "") - Date.now())
      .filter((delayMs) => delayMs > 0);
    if (delays.length) timer = window.setTimeout(() => host.requestUpdate(), Math.min(...delays, maxDelayMs));
  };
  host.addController({ hostUpdated: scheduleUpdate, hostDisconnected: cancelUpdate });
}
