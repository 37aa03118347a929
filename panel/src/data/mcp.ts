import { call, route } from "./api.ts";
import type { McpChange, McpOverview, McpPolicies, McpServer, McpSignIn, NewMcpServer } from "./schema";

export const overview = () => call<McpOverview>("GET", route`mcp`);
export const getServer = (name: string) => call<McpServer>("GET", route`mcp/servers/${name}`);
export const addServer = (server: NewMcpServer) => call<McpServer>("POST", route`mcp/servers`, server);
export const changeServer = (name: string, change: McpChange) =>
  call<McpServer>("PATCH", route`mcp/servers/${name}`, change);
export const removeServer = (name: string) => call("DELETE", route`mcp/servers/${name}`);
export const checkServer = (name: string) => call<McpServer>("POST", route`mcp/servers/${name}/check`);
export const permit = (name: string, policies: McpPolicies) =>
  call<McpServer>("PATCH", route`mcp/servers/${name}/tools`, policies);

export const beginSignIn = (name: string, redirect: string) =>
  call<McpSignIn>("POST", route`mcp/servers/${name}/sign-in`, { redirect });
export const finishSignIn = (address: string) => call<McpServer>("POST", route`mcp/callback`, { address });
export const callbackUrl = () => new URL(route`mcp/callback`, location.href).href;
