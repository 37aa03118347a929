// The "Edit and rerun" dialog.
import { html, nothing } from "lit";
import { createRef, ref } from "lit/directives/ref.js";
import { failedWith, send } from "../data/api.ts";
import type { Item, NewMessage } from "../data/schema";
import { site } from "../state/site.ts";
import { ask } from "../ui/cb-form.ts";
import type { RerunFiles } from "../undo/cb-rerun-files.ts";

function toUndoFields(choice: string): Pick<NewMessage, "undoFiles" | "conflicts"> {
  if (choice === "keep" || choice === "overwrite") return { undoFiles: true, conflicts: choice };
  return { undoFiles: choice === "undo" };
}

/** Asks for the text that replaces `prompt`, and for what to do with the files of the dropped turns. */
export function askToRerun(chatId: string, prompt: Item, prepare: () => Promise<string>) {
  const { seq, text, images } = prompt;
  const filesField = createRef<RerunFiles>();
  import("../undo/cb-rerun-files.ts");
  return ask({
    heading: "Edit and rerun",
    body: html`<textarea name="text" aria-label="Edited text" rows="5" autofocus .value=${text}></textarea>
      <p class="muted">This message and everything after it leave the chat. The chat as it is now is kept in the archive.</p>
      ${site.attached ? nothing : html`<cb-rerun-files ${ref(filesField)} .chatId=${chatId} .seq=${seq}></cb-rerun-files>`}`,
    verb: "Rerun",
    submit: async (field, requestId) => {
      try {
        await send(await prepare(), {
          requestId,
          text: field("text"),
          images,
          replaces: seq,
          ...toUndoFields(field("files")),
        });
      } catch (error) {
        // A file has changed since the preview.
        if (failedWith(error, "undo_conflict")) filesField.value?.preview.refresh();
        throw error;
      }
    },
  });
}
