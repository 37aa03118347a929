// Skills, instructions and plugins. Where a workspace is optional, none means the global instructions.
import { call, route } from "./api.ts";
import type {
  EarlierInstructions,
  FileEdit,
  InstalledPlugin,
  Instructions,
  Marketplace,
  MarketplaceSource,
  NewSkill,
  PluginChoice,
  PluginPage,
  PluginQuery,
  PluginReview,
  Plugins,
  PluginText,
  Skill,
  SkillText,
} from "./schema";
import { token } from "./token.ts";

const skillsIn = (workspace: string) => route`workspaces/${token(workspace)}/skills`;
const skillAt = (workspace: string, id: string) => `${skillsIn(workspace)}/${token(id)}`;

export const listSkills = (workspace: string) => call<Skill[]>("GET", skillsIn(workspace));
export const createSkill = (workspace: string, skill: NewSkill) => call<SkillText>("POST", skillsIn(workspace), skill);
export const readSkill = (workspace: string, id: string) => call<SkillText>("GET", skillAt(workspace, id));
export const saveSkill = (workspace: string, id: string, edit: FileEdit) => call("PUT", skillAt(workspace, id), edit);
export const switchSkill = (workspace: string, id: string, enabled: boolean) =>
  call("PATCH", skillAt(workspace, id), { enabled });
export const deleteSkill = (workspace: string, id: string) => call("DELETE", skillAt(workspace, id));

const instructionsOf = (workspace: string) =>
  workspace ? route`workspaces/${token(workspace)}/instructions` : route`instructions`;

export const readInstructions = (workspace: string) => call<Instructions>("GET", instructionsOf(workspace));
export const saveInstructions = (workspace: string, edit: FileEdit) => call("PUT", instructionsOf(workspace), edit);
export const readEarlier = (workspace: string, version: string) =>
  call<EarlierInstructions>("GET", `${instructionsOf(workspace)}/${version}`);

/** For a call that may download an archive, which the server gives five minutes. */
const patiently = <T>(url: string, body: object = {}) => call<T>("POST", url, body, 360_000);
const choice = ({ marketplace, name }: PluginChoice) => ({ marketplace, name });

export const listPlugins = () => call<Plugins>("GET", route`plugins`);
export const searchPlugins = (query: PluginQuery) => call<PluginPage>("POST", route`catalogue/search`, query);
export const reviewPlugin = (plugin: PluginChoice) => patiently<PluginReview>(route`catalogue/review`, choice(plugin));
export const readPluginFile = (plugin: PluginChoice, path: string) =>
  patiently<PluginText>(route`catalogue/text`, { ...choice(plugin), path });
export const installPlugin = (plugin: PluginReview) =>
  patiently<InstalledPlugin>(route`plugins`, { ...choice(plugin), revision: plugin.revision });
export const switchPlugin = (name: string, enabled: boolean) => call("PATCH", route`plugins/${name}`, { enabled });
export const removePlugin = (name: string) => call("DELETE", route`plugins/${name}`);

export const addMarketplace = (source: MarketplaceSource) => patiently<Marketplace>(route`marketplaces`, source);
export const refreshMarketplace = (name: string) => patiently<Marketplace>(route`marketplaces/${name}/refresh`);
export const removeMarketplace = (name: string) => call("DELETE", route`marketplaces/${name}`);
