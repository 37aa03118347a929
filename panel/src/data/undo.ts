// A turn's changes to files. It is named by the seq of one of its items.
import { call, route } from "./api.ts";
import type { ChangeDiff, ChangeReport, UndoRequest } from "./schema";

export const changedFiles = (chat: string, seq: number, limit: number) =>
  call<ChangeReport>("GET", route`chats/${chat}/changes/${seq}?limit=${limit}`);
export const diffOf = (chat: string, seq: number, token: string, encoding: string) =>
  call<ChangeDiff>("POST", route`chats/${chat}/changes/${seq}/diff`, { tokens: [token], encoding });
export const undo = (chat: string, seq: number, request: UndoRequest) =>
  call<ChangeReport>("POST", route`chats/${chat}/changes/${seq}/undo`, request);
