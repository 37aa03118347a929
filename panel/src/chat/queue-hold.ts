import * as api from "../data/api.ts";

/** The server ends a hold 75 seconds after its last renewal. */
const renewalIntervalMs = 15_000;

/** Keeps a queued message from starting until the returned function is called or the page is closed. */
export async function holdQueuedMessage(chatId: string, messageId: string): Promise<() => void> {
  const url = api.queueHoldUrl(chatId, messageId, api.newRequestId());
  await api.call("PUT", url);

  // Requests are sent one at a time, so that no renewal overtakes the release. After a failure the hold just expires.
  let lastRequest = Promise.resolve();
  const renewHold = () => {
    lastRequest = lastRequest.then(() => api.call("PUT", url)).catch(() => undefined);
  };
  const deleteHold = () => {
    const headers = { "Content-Type": "application/json" };
    fetch(url, { method: "DELETE", headers, body: "{}", keepalive: true }).catch(() => undefined);
  };
  const timer = setInterval(renewHold, renewalIntervalMs);
  addEventListener("pagehide", deleteHold);
  return () => {
    clearInterval(timer);
    removeEventListener("pagehide", deleteHold);
    lastRequest.then(deleteHold);
  };
}
