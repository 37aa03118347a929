// Puts files in the workspace and names them in the draft. Loaded on first use.
import { failedWith } from "../data/api.ts";
import { createWorkspace } from "../data/files.ts";
import { Batch } from "../files/batch.ts";
import type { Picked } from "../ui/drop.ts";
import { spelled } from "./mentions.ts";

/** No file is overwritten: one whose name is taken gets a number. */
export const batchFor = (workspace: string, changed: () => void) =>
  new Batch(workspace, ".", async () => ({ choice: "keep", all: true }), changed);

/** Returns the text that names what was added. On the new-chat screen, the workspace may be yet to be made. */
export async function addFiles(batch: Batch, picked: Picked[], newWorkspace?: string): Promise<string> {
  if (newWorkspace !== undefined) {
    await createWorkspace({ name: newWorkspace }).catch((error) => {
      if (!failedWith(error, "exists")) throw error;
    });
  }
  await batch.run(picked);
  return [...batch.added].map((path) => `${spelled(path)} `).join("");
}
