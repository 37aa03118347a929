// The three-way merge of an edited form with a newer version of its task.
import type { Form } from "./form.ts";

/** The label of each key. Keys with the same label depend on each other, and are merged as a unit. */
const fieldLabels: Record<keyof Form, string> = {
  title: "Title",
  instructions: "Instructions",
  workspace: "Where",
  chat: "Where",
  repeat: "Repeat",
  notify: "Notify me",
  destinations: "Notify me",
  cause: "Trigger",
  trigger: "Trigger",
  filters: "Trigger",
  automations: "Automations may start it",
  dailyCap: "Daily cap",
  camera: "Camera snapshot",
  answer: "The result event",
  schema: "The result event",
  mode: "Mode",
  model: "Model",
  effort: "Model",
  limitSeconds: "Time limit",
  catchUp: "Catch up",
  noHome: "Home tools",
  liveSearch: "Live web search",
};

const formKeys = Object.keys(fieldLabels) as (keyof Form)[];

/** The server omits false and empty values, so they equal an absent one. */
const serializeValue = (value: unknown) =>
  JSON.stringify(value, (_, member) => (member === false || member === "" ? undefined : member));

/** Returns the labels of the fields in which form differs from baseForm. */
export function listChangedFields(baseForm: Form, form: Form): string[] {
  const changedKeys = formKeys.filter((key) => serializeValue(baseForm[key]) !== serializeValue(form[key]));
  return [...new Set(changedKeys.map((key) => fieldLabels[key]))];
}

/** Returns remoteForm with each field that localForm changed from baseForm. */
export function mergeForms(baseForm: Form, localForm: Form, remoteForm: Form): Form {
  const changedFields = listChangedFields(baseForm, localForm);
  const localKeys = formKeys.filter((key) => changedFields.includes(fieldLabels[key]));
  return { ...remoteForm, ...Object.fromEntries(localKeys.map((key) => [key, localForm[key]])) };
}
