// The address: #chat=ID for an open chat, #PAGE or #PAGE=PLACE, #pair=CODE for a pairing link, nothing for a new chat.
// In Home Assistant the same places follow the add-on's own address: /chat/ID, /PAGE/PLACE.
// Keep free text out of it, since Home Assistant refuses addresses that look like attacks.
import { frame, framed } from "../home/frame.ts";
import { type PageName, pages } from "../shell/pages.ts";

const parameter = (hash: string, name: string) => new URLSearchParams(hash.slice(1)).get(name) ?? "";

export const chatHref = (chat: string) => (chat ? `#${new URLSearchParams({ chat })}` : "#");
export const chatInAddress = () => parameter(location.hash, "chat");
export const pageHref = (page: PageName, place = "") => `#${page}${place && `=${encodeURIComponent(place)}`}`;

export function pageInAddress(): [PageName?, string?] {
  const [name = "", place] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  return Object.hasOwn(pages, name) ? [name as PageName, place] : [];
}

const pathOf = (href: string) => href.slice(1).replace(/[=&]/g, "/");
const hrefOf = (path: string) => `#${path.replace(/([^/]+)\/([^/]*)\/?/g, "$1=$2&").replace(/&$/, "")}`;

/** Moves to one of the hrefs above. In Home Assistant the step goes into its history, which outlives the frame. */
export function go(href: string) {
  if (!framed) return location.assign(href);
  frame.navigate(pathOf(href), { replace: false });
  location.replace(href);
}

/** Keeps Home Assistant's address and the panel's alike, and calls back when its layout may have changed. */
export function followHomeAssistant(changed: () => void) {
  if (!framed) return;
  frame.subscribe((path) => {
    if (path !== undefined) location.replace(hrefOf(path));
    changed();
  });
  addEventListener("hashchange", () => frame.navigate(pathOf(location.hash), { replace: true }));
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const href = link?.getAttribute("href");
    if (!href?.startsWith("#") || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(href);
  });
}

/** Returns the address's pairing code, if any, and wipes it from the address and the history. */
export function takePairingCode(): string {
  const code = parameter(location.hash, "pair");
  if (code) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

/** Reads a pasted pairing link, or a bare code. */
export function pairingCodeIn(text: string): string {
  return parameter(text.trim().replace(/^[^#]*/, ""), "pair") || text.trim();
}
