import { call, route } from "./api.ts";
import type {
  Repeat,
  TaskAutomation,
  TaskDetail,
  TaskEntity,
  TaskList,
  TaskPreview,
  TaskRun,
  TaskUpdate,
} from "./schema";

export type TaskSpec = Omit<TaskUpdate, "version">;

export const listTasks = () => call<TaskList>("GET", route`tasks`);
export const getTask = (task: string) => call<TaskDetail>("GET", route`tasks/${task}`);
export const createTask = (requestId: string, spec: TaskSpec) =>
  call<TaskDetail>("POST", route`tasks`, { ...spec, requestId });
export const replaceTask = (task: string, update: TaskUpdate) => call<TaskDetail>("PUT", route`tasks/${task}`, update);
export const deleteTask = (task: string) => call("DELETE", route`tasks/${task}`);
export const orderTask = (task: string, order: "pause" | "resume" | "stop") =>
  call("POST", route`tasks/${task}/${order}`);
export const runTask = (task: string) => call<TaskRun>("POST", route`tasks/${task}/runs`);
export const listRuns = (task: string) => call<TaskRun[]>("GET", route`tasks/${task}/runs`);
export const getAutomation = (task: string) => call<TaskAutomation>("GET", route`tasks/${task}/automation`);
export const previewRepeat = (task: string, repeat: Repeat) =>
  call<TaskPreview>("POST", route`tasks/preview?task=${task}`, repeat);
export const listEntities = () => call<TaskEntity[]>("GET", route`tasks/entities`);
