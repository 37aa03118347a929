import { html, nothing } from "lit";
import { ask } from "../ui/cb-form.ts";
import type { Form } from "./form.ts";
import { listChangedFields } from "./merge.ts";

/** Reports that remoteForm was saved after baseForm was read. Resolves to true if the user chooses to merge. */
export function confirmMerge(baseForm: Form, localForm: Form, remoteForm: Form) {
  const localFields = listChangedFields(baseForm, localForm);
  const differingFields = listChangedFields(localForm, remoteForm);
  const remoteFields = listChangedFields(baseForm, remoteForm);
  const overwritten = remoteFields.filter((field) => localFields.includes(field) && differingFields.includes(field));
  const kept = remoteFields.filter((field) => !overwritten.includes(field));
  const showRemoteText = (field: string, text: string) =>
    overwritten.includes(field)
      ? html`<p class="muted small">${field} in the newer version:</p>
          <p class="card plain small" dir="auto" tabindex="0" .style=${"max-height: 12rem; overflow-y: auto"}>${text}</p>`
      : nothing;
  return ask({
    heading: "Edit conflict",
    body: html`<p>This task was changed elsewhere, so nothing was saved. Your changes are still in the editor.</p>
      ${kept.length ? html`<p>Saving keeps the newer <b>${kept.join(", ")}</b>.</p>` : nothing}
      ${overwritten.length ? html`<p>Saving replaces the newer <b>${overwritten.join(", ")}</b> with yours.</p>` : nothing}
      ${showRemoteText("Title", remoteForm.title)}${showRemoteText("Instructions", remoteForm.instructions)}`,
    verb: "Save my changes",
    dangerous: overwritten.length > 0,
  });
}
