import { call, route } from "./api.ts";
import type { AttachedServer, Chat, CodexHistory, ThreadPage } from "./schema";

/** A large home or a long thread takes its time. */
const limitMs = 180_000;

export const listHistory = (archived: boolean) =>
  call<CodexHistory>("GET", route`history?archived=${String(archived)}`, {}, limitMs);
export const readThread = (id: string, before = "") =>
  call<ThreadPage>("GET", route`history/${id}?before=${before}`, {}, limitMs);
export const continueThread = (id: string, copy: boolean) =>
  call<Chat>("POST", route`history/${id}/continue`, { copy }, limitMs);
export const describeServer = () => call<AttachedServer>("GET", route`server`);
