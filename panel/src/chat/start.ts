import type * as api from "../data/api.ts";
import { Saved } from "../data/saved.ts";
import type { Chat, Workspace } from "../data/schema";

export type Settings = api.Settings & Pick<Chat, "noHome" | "liveSearch" | "provider">;

/** What a new chat is made with. */
export type Start = Settings & { workspace: string };

type Handed = Pick<Start, "workspace" | "model" | "effort">;

export const plainStart: Start = {
  workspace: "default",
  mode: "edit",
  model: "",
  effort: "",
  tier: "",
  daybreak: "",
  plan: false,
};

/** The choices that one new chat hands to the next. Those that cost more or ask less are made afresh. */
export const lastStart = new Saved<Handed>("start", 365);

/** The user's choices count most, then the workspace's defaults, then the last chat's, if its workspace is still there. */
export function startWith(chosen: Partial<Start>, handed?: Handed, workspaces?: Workspace[]): Start {
  const find = (wanted?: string) => workspaces?.find(({ name }) => name === wanted);
  const workspace = chosen.workspace ?? (workspaces ? find(handed?.workspace)?.name : handed?.workspace) ?? "default";
  if (chosen.provider) return { ...plainStart, provider: chosen.provider, model: chosen.model ?? "", workspace };
  const { mode = "edit", model = "", effort = "" } = find(workspace) ?? {};
  return { ...plainStart, ...handed, mode, ...((model || effort) && { model, effort }), ...chosen, workspace };
}
