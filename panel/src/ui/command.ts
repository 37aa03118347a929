import { html } from "lit";
import { reason } from "./action.ts";
import { ask } from "./cb-form.ts";

/** Something that the user can ask for from a menu, with a slash in the composer or by a shortcut. */
export interface Command {
  /** What follows the slash. */
  name: string;
  label: string;
  icon: string;
  /** A chord; see isChord. */
  keys?: string;
  /** Text may follow its name. */
  takesText?: boolean;
  dangerous?: boolean;
  /** Resolves to false if the user called it off. */
  run(text: string): unknown;
}

/** Does work that has no place of its own to show a failure, and reports whether it was done. */
export async function attempt(work: () => unknown): Promise<boolean> {
  try {
    return (await work()) !== false;
  } catch (error) {
    // What import() throws. After an update, the old page's files are gone.
    const why =
      error instanceof TypeError ? "This part of the page could not be loaded. Reload the page." : reason(error);
    ask({ heading: "That did not work", body: html`<cb-alert>${why}</cb-alert>` });
    return false;
  }
}

export const perform = (command: Command, text = "") => attempt(() => command.run(text));
