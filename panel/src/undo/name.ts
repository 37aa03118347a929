import type { ChangedFile } from "../data/schema";
import { revealed } from "../text/format.ts";

/** Shows a path on one line, with nothing hidden in it. */
export const nameOf = ({ path, folder }: ChangedFile) =>
  revealed(path).replaceAll("\n", "⟨U+000A⟩") + (folder ? "/" : "");
