// What has been entered in a request's card and not sent yet, by request id.
import { Saved } from "../data/saved.ts";

/** The value of each control, in the order of the form: the text of a field, or whether an option is checked. */
type ControlValues = (string | boolean)[];

const storedDrafts = new Saved<ControlValues>("answer", 1);
/** Drafts with their passwords, which are never written to storage. The most recently changed is last. */
const secretDrafts = new Map<string, ControlValues>();
const maxSecretDrafts = 16;

const getControls = (root: ParentNode) => [...root.querySelectorAll("input")];
const isCheckable = ({ type }: HTMLInputElement) => type === "radio" || type === "checkbox";
const isPassword = ({ type }: HTMLInputElement) => type === "password";
const getValue = (control: HTMLInputElement) => (isCheckable(control) ? control.checked : control.value);

export function saveAnswerDraft(requestId: string, root: ParentNode) {
  const controls = getControls(root);
  storedDrafts.set(
    requestId,
    controls.map((control) => (isPassword(control) ? "" : getValue(control))),
  );
  if (!controls.some(isPassword)) return;
  secretDrafts.delete(requestId);
  secretDrafts.set(requestId, controls.map(getValue));
  for (const oldId of [...secretDrafts.keys()].slice(0, -maxSecretDrafts)) secretDrafts.delete(oldId);
}

export function restoreAnswerDraft(requestId: string, root: ParentNode) {
  const values = secretDrafts.get(requestId) ?? storedDrafts.get(requestId) ?? [];
  for (const [index, control] of getControls(root).entries()) {
    const value = values[index];
    if (typeof value === "boolean") control.checked = value;
    else if (value !== undefined) control.value = value;
  }
}

export function deleteAnswerDraft(requestId: string) {
  storedDrafts.set(requestId, undefined);
  secretDrafts.delete(requestId);
}
