import { call, route } from "./api.ts";
import type { Chat, ClaudeReading, ClaudeSession } from "./schema";

export const listSessions = (workspace: string) => call<ClaudeSession[]>("POST", route`claude/sessions`, { workspace });
export const readSession = (workspace: string, session: string) =>
  call<ClaudeReading>("POST", route`claude/read`, { workspace, session });
export const continueSession = (workspace: string, session: string) =>
  call<Chat>("POST", route`claude/continue`, { workspace, session });
