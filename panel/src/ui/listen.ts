import type { ReactiveControllerHost } from "lit";

/** Listens outside an element for as long as it is on the page. */
export function listen(
  host: ReactiveControllerHost,
  target: EventTarget,
  type: string,
  handle: (event: Event) => void,
) {
  host.addController({
    hostConnected: () => target.addEventListener(type, handle),
    hostDisconnected: () => target.removeEventListener(type, handle),
  });
}
