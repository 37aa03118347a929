import type { Settings } from "../data/api.ts";

/** The events that elements send up, with their details. */
interface Details {
  /** A picker's new value. */
  "cb-pick": string;
  "cb-provider": string;
  /** A suggested prompt, for the composer. */
  "cb-suggest": string;
  /** A pairing code that the user typed. */
  "cb-pair": string;
  "cb-settings": Partial<Settings>;
  /** The id of an image to take out of the draft. */
  "cb-remove": string;
  "cb-close": undefined;
  "cb-menu": undefined;
}

export function emit<Name extends keyof Details>(source: Element, name: Name, detail?: Details[Name]) {
  source.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}
