// The places: none for the list, ID for a task, new or edit-ID for the editor.
import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { View } from "../shell/pages.ts";
import "./cb-task.ts";
import "./cb-task-editor.ts";
import "./cb-tasks.ts";

export const view: View = (store, place) => {
  if (!place) return html`<cb-tasks .homeTools=${store.about?.homeTools}></cb-tasks>`;
  const editing = /^(?:new|edit-(.+))$/.exec(place);
  return keyed(
    place,
    editing
      ? html`<cb-task-editor .taskId=${editing[1] ?? ""} .models=${store.account?.models ?? []}
          .chats=${store.list?.chats.filter(({ provider }) => !provider) ?? []} .homeTools=${store.about?.homeTools}></cb-task-editor>`
      : html`<cb-task .taskId=${place}></cb-task>`,
  );
};
