import type { Item } from "../data/schema";
import { moment } from "../text/format.ts";

/** For the codes whose stored text describes the present or gives advice: what to say once that may be outdated. */
const pastTextsByCode: Record<string, string> = {
  signed_out: "The ChatGPT sign-in had ended.",
  usage_limit: "A usage limit had been reached.",
  disk_full: "The disk was full.",
  context_full: "The conversation was too long for the model.",
  codex_stopped: "Codex stopped unexpectedly, perhaps for lack of memory.",
  detached: "The connection to the app-server was lost.",
  codex_outdated: "OpenAI required a newer Codex for this model.",
};

/** Says why a turn failed, in words that hold at `now`. `isLatest` is whether the chat has done nothing since. */
export function describeFailure({ code = "", text, resetsAt }: Item, isLatest: boolean, now = Date.now()): string {
  const pastText = pastTextsByCode[code] ?? text;
  if (resetsAt && Date.parse(resetsAt) <= now) return `${pastText} It has reset since.`;
  // While the user is signed out, the sign-in card says what to do.
  const currentText = isLatest && code !== "signed_out" ? text : pastText;
  return resetsAt ? `${currentText} Resets ${moment(resetsAt)}.` : currentText;
}
