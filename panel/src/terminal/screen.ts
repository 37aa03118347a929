// xterm.js, fitted to a shadow root and to a policy that forbids inline styles.
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import xtermCss from "@xterm/xterm/css/xterm.css" with { type: "text" };
import { unsafeCSS } from "lit";
import type { TerminalSize } from "../data/schema";

export const screenStyles = unsafeCSS(xtermCss);
export const background = "#15171a";

// xterm.js colours a span through its style attribute, which the policy forbids. The CSSOM is allowed.
const onlyColours = /^(\s*(background-)?color:[^;]+;)+$/;
HTMLSpanElement.prototype.setAttribute = function (name, value) {
  if (name === "style" && onlyColours.test(value)) this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

/** For as long as open runs, each new <style> stands for a constructed sheet in the root, which the policy allows too. */
function withSheets(root: ShadowRoot, open: () => void) {
  const create = document.createElement.bind(document);
  const sheetOrElement = (tag: string) => {
    if (tag !== "style") return create(tag);
    const sheet = new CSSStyleSheet();
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    return Object.defineProperty(create("template"), "textContent", { set: (text: string) => sheet.replaceSync(text) });
  };
  Object.defineProperty(document, "createElement", { value: sheetOrElement, configurable: true });
  try {
    open();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
}

/** Draws a screen in an element, and keeps it fitted to that. */
export function openScreen(parent: HTMLElement, root: ShadowRoot): Terminal {
  const screen = new Terminal({
    fontFamily: getComputedStyle(parent).fontFamily,
    fontSize: 13,
    lineHeight: 1.15,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: { background, foreground: "#e6e8ea", selectionBackground: "#3d5a80" },
    linkHandler: { activate() {} }, // a program could label any address as any other
  });
  const fitter = new FitAddon();
  screen.loadAddon(fitter);
  withSheets(root, () => screen.open(parent));
  // Resized before its own observer has seen it back on the page, a screen loses its place in the scrollback.
  let inView = true;
  const fit = () => {
    const room = inView && parent.clientWidth > 0 && fitter.proposeDimensions();
    if (room && room.cols > 0) screen.resize(...bounded(room));
  };
  const sightings = new IntersectionObserver((entries) => {
    inView = entries.at(-1)?.isIntersecting ?? false;
    fit();
  });
  const observers = [sightings, new ResizeObserver(fit)];
  screen.loadAddon({
    activate: () => observers.map((observer) => observer.observe(parent)),
    dispose: () => observers.map((observer) => observer.disconnect()),
  });
  fit();
  return screen;
}

const bounded = ({ cols, rows }: TerminalSize) =>
  [Math.min(Math.max(cols, 20), 300), Math.min(Math.max(rows, 2), 100)] as const;
