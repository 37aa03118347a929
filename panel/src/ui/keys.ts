/** The key that shortcuts begin with, as this keyboard names it. */
export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** There, focusing a field raises the keyboard. */
export const onTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** The key code of a key that an input method handled. Safari reports nothing else: its composition ends first. */
const inputMethodKey = 229;

/** Holds for the Enter that sends, and not for one that adds a line or confirms an input-method candidate. */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== inputMethodKey;

/** Whether `event` submits a multi-line field. An on-screen keyboard has no Shift+Enter, so its Enter adds a line. */
export const isSubmitKey = (event: KeyboardEvent) =>
  isEnter(event) && (event.ctrlKey || event.metaKey || !onTouchScreen());

/** Tells whether an event is a chord such as "Mod+Shift+O". Some keyboards need Shift for a sign, so there it is ignored. */
export function isChord(event: KeyboardEvent, chord: string): boolean {
  const parts = chord.split("+");
  const key = parts.at(-1) ?? "";
  return (
    event.key?.toLowerCase() === key.toLowerCase() &&
    (modifier === "⌘" ? event.metaKey : event.ctrlKey) === parts.includes("Mod") &&
    event.altKey === parts.includes("Alt") &&
    (/\W/.test(key) || event.shiftKey === parts.includes("Shift"))
  );
}
