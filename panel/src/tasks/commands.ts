import { mdiDeleteOutline, mdiPause, mdiPencilOutline, mdiPlayOutline, mdiRestore, mdiStop } from "@mdi/js";
import { html } from "lit";
import type { Task } from "../data/schema";
import { deleteTask, orderTask, runTask } from "../data/tasks.ts";
import { go, pageHref } from "../state/route.ts";
import { ask } from "../ui/cb-form.ts";
import type { Command } from "../ui/command.ts";
import { deleteAllDrafts } from "./draft.ts";
import { isOpen } from "./words.ts";

export const createRunCommand = ({ id }: Task): Command => ({
  name: "run",
  label: "Run now",
  icon: mdiPlayOutline,
  run: () => runTask(id),
});

/** What can be done with a task as it stands. The first command is Run now or Stop. */
export function taskCommands(task: Task): Command[] {
  const { id, title, paused, last } = task;
  const remove = () =>
    ask({
      heading: "Delete this task?",
      body: html`<p>“${title}” and its history are deleted for good. Its chats stay.</p>`,
      verb: "Delete",
      dangerous: true,
      submit: async () => {
        await deleteTask(id);
        deleteAllDrafts(id);
        go(pageHref("scheduled"));
      },
    });
  return [
    isOpen(last)
      ? { name: "stop", label: "Stop", icon: mdiStop, run: () => orderTask(id, "stop") }
      : createRunCommand(task),
    paused
      ? { name: "resume", label: "Resume", icon: mdiRestore, run: () => orderTask(id, "resume") }
      : { name: "pause", label: "Pause", icon: mdiPause, run: () => orderTask(id, "pause") },
    { name: "edit", label: "Edit", icon: mdiPencilOutline, run: () => go(pageHref("scheduled", `edit-${id}`)) },
    { name: "delete", label: "Delete", icon: mdiDeleteOutline, dangerous: true, run: remove },
  ];
}
