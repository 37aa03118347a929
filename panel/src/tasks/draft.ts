// Unsaved edits of tasks, kept in this browser so that they survive leaving the page.
import { Saved } from "../data/saved.ts";
import type { Form } from "./form.ts";

export interface TaskDraft {
  id: string;
  /** The task's version when the edit began. A new task has none. */
  version?: string;
  /** The form when the edit began. */
  baseForm: Form;
  form: Form;
}

const retentionDays = 7;
/** Several drafts of a new task can exist, because opening a template or a message starts another. */
const maxDraftCount = 5;

/** By task ID, which is empty for a new task. The newest draft is last. */
const savedDrafts = new Saved<TaskDraft[]>("task-drafts", retentionDays);

export const loadDraft = (taskId: string) => savedDrafts.get(taskId)?.at(-1);

function listOtherDrafts(taskId: string, draftId: string) {
  return (savedDrafts.get(taskId) ?? []).filter(({ id }) => id !== draftId);
}

export function storeDraft(taskId: string, draft: TaskDraft) {
  // JSON turns the NaN of an unparsable number field into null. Restore that field as empty instead.
  const serializable: TaskDraft = JSON.parse(JSON.stringify(draft), (_, value) => value ?? undefined);
  savedDrafts.set(taskId, [...listOtherDrafts(taskId, draft.id), serializable].slice(-maxDraftCount));
}

export function deleteDraft(taskId: string, draftId: string) {
  const remaining = listOtherDrafts(taskId, draftId);
  savedDrafts.set(taskId, remaining.length ? remaining : undefined);
}

export const deleteAllDrafts = (taskId: string) => savedDrafts.set(taskId, undefined);
