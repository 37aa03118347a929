export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".");
export const endingOf = (path: string) => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";

/**
 * Follows a path from a folder. One that begins with a slash starts at the workspace's top.
 * What climbs above the top keeps its dots, so that the server refuses it.
 */
export function resolve(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${folder}/${path}`).split("/")) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/") || ".";
}

/** Resolves a typed path, and keeps a trailing slash on one that names a directory, as "archive/" and ".." do. */
export function resolveTyped(directory: string, typed: string): string {
  const path = typed.trim();
  if (!path) return "";
  return resolve(directory, path) + (/(^|\/)\.{0,2}$/.test(path) ? "/" : "");
}

/** Reads a path as Codex writes it, which may start at the machine's top and bear an earlier name of the workspace. */
export function inWorkspace(workspace: string, path: string): string {
  if (!path.startsWith("/")) return resolve(".", path);
  const own = `/workspaces/${workspace}/`;
  const at = `${path}/`.indexOf(own);
  return resolve(".", at < 0 ? path.replace(/^.*?\/workspaces\/[^/]+/, "") : path.slice(at + own.length));
}
