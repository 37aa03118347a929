// The dialogs that move something to the trash.

import { html } from "lit";
import { failedWith } from "../data/api.ts";
import { reason } from "../ui/action.ts";
import { ask, type Form } from "../ui/cb-form.ts";

export const restoreHint = "For up to 30 days, you can restore it from the trash on the Workspaces page.";

/** Confirms a move to the trash. If the server finds no room there, a second dialog offers permanent deletion. */
export async function confirmDeletion(form: Omit<Form, "submit">, remove: (permanent: boolean) => Promise<unknown>) {
  let refusal = "";
  const moveToTrash = () =>
    remove(false).catch((error) => {
      if (!failedWith(error, "trash_full")) throw error;
      refusal = reason(error);
    });
  const confirmed = await ask({ ...form, dangerous: true, submit: moveToTrash });
  if (!refusal) return confirmed;
  return ask({
    heading: "Delete for good?",
    body: html`<p>${refusal}</p><p>If you delete it without the trash, it cannot be restored.</p>`,
    verb: "Delete for good",
    dangerous: true,
    submit: () => remove(true),
  });
}
