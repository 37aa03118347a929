import { call, route } from "./api.ts";
import type { HomeChange, HomeChangePage, HomeRules, HomeThing } from "./schema";

export type Verdict = "approve" | "decline" | "undo";

export const listChanges = (before: string) => call<HomeChangePage>("GET", route`home/changes?before=${before}`);
export const decide = (change: string, verdict: Verdict) =>
  call<HomeChange>("POST", route`home/changes/${change}/${verdict}`);

export const getRules = () => call<HomeRules>("GET", route`home/rules`);
export const setHidden = ({ kind, id }: HomeThing, hidden: boolean) =>
  call<HomeRules>("POST", route`home/rules/hidden`, { kind, id, hidden });
export const setUnasked = (id: string, unasked: boolean) =>
  call<HomeRules>("POST", route`home/rules/unasked`, { id, unasked });
export const setExactLocation = (exact: boolean) => call<HomeRules>("POST", route`home/rules/location`, { exact });
export const findHideable = (text: string) => call<HomeThing[]>("POST", route`home/search`, { text });
