// Workspaces and their files. A workspace's top is the path ".".
import { ApiError, call, newRequestId, route, unreachable } from "./api.ts";
import type {
  FileEdit,
  FileEntry,
  FileListing,
  FilePath,
  FileText,
  Problem,
  RestoredLocation,
  SkillMention,
  TrashEntry,
  UnusableDirectory,
  Workspace,
  WorkspaceDetails,
  WorkspaceOptions,
} from "./schema";
import { token } from "./token.ts";

const of = (workspace: string) => route`workspaces/${token(workspace)}`;
const at = (workspace: string, what: string, path: string) => `${of(workspace)}/${what}?path=${token(path)}`;

/** Moving to or from the trash copies the content if a project is on another disk. */
const trashTimeoutMs = 600_000;

export const listUnusableDirectories = () => call<UnusableDirectory[]>("GET", route`unusable-directories`);
export const createWorkspace = (options: WorkspaceOptions) => call<Workspace>("POST", route`workspaces`, options);
export const describeWorkspace = (name: string) => call<WorkspaceDetails>("GET", of(name));
export const changeWorkspace = (name: string, change: WorkspaceOptions) => call<Workspace>("PATCH", of(name), change);
export const deleteWorkspace = (name: string, permanent: boolean) =>
  call("DELETE", `${of(name)}?permanent=${permanent}`, {}, trashTimeoutMs);
export const listSkills = (workspace: string) => call<SkillMention[]>("GET", `${of(workspace)}/mentions`);

export const list = (workspace: string, path: string, limit: number) =>
  call<FileListing>("GET", `${at(workspace, "files", path)}&limit=${limit}`);
export const search = (workspace: string, query: string) =>
  call<FileEntry[]>("POST", `${of(workspace)}/search`, { query });
export const makeFolder = (workspace: string, path: string, batchId = "") =>
  call<FilePath>("POST", `${of(workspace)}/folders?batch=${batchId}`, { path });
export const rename = (workspace: string, path: string, to: string) =>
  call<FilePath>("PATCH", at(workspace, "files", path), { path: to });
export const remove = (workspace: string, path: string, permanent: boolean) =>
  call("DELETE", `${at(workspace, "files", path)}&permanent=${permanent}`, {}, trashTimeoutMs);
export const readText = (workspace: string, path: string, encoding = "") =>
  call<FileText>("GET", `${at(workspace, "text", path)}&encoding=${encodeURIComponent(encoding)}`);
export const saveText = (workspace: string, path: string, edit: FileEdit) =>
  call<FileText>("PUT", at(workspace, "text", path), edit);

export const listTrash = () => call<TrashEntry[]>("GET", route`trash`);
export const restoreFromTrash = (id: string) =>
  call<RestoredLocation>("POST", route`trash/${id}/restore`, {}, trashTimeoutMs);
export const deleteFromTrash = (id: string) => call("DELETE", route`trash/${id}`, {}, trashTimeoutMs);
export const emptyTrash = () => call("POST", route`trash/empty`, {}, trashTimeoutMs);

export const downloadUrl = (workspace: string, path: string) => at(workspace, "download", path);
export const pictureUrl = (workspace: string, { path, modified }: FileEntry) =>
  `${at(workspace, "picture", path)}&v=${Date.parse(modified)}`;

/** What an upload does if its name is taken. By default it is refused, with the code "exists". */
export type Existing = "" | "replace" | "keep";

/** Past this size, a refusal could come while the browser is still sending, and be lost. */
const askFirstBytes = 64 << 10;

/**
 * Sends a file as a POST, which alone passes ingress at any size. Unlike fetch, this way reports progress.
 * Requests with one `batchId` go to the same workspace even if it is renamed between them.
 */
export async function upload(
  workspace: string,
  path: string,
  file: Blob,
  {
    existing = "" as Existing,
    signal = undefined as AbortSignal | undefined,
    progress = (_: number) => {},
    batchId = newRequestId(),
  } = {},
): Promise<FileEntry> {
  const terms = `&size=${file.size}&existing=${existing}&batch=${batchId}`;
  if (file.size > askFirstBytes) await call("GET", at(workspace, "room", path) + terms);
  signal?.throwIfAborted();
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  signal?.addEventListener("abort", abort);
  await new Promise((resolve) => {
    request.open("POST", at(workspace, "files", path) + terms);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => progress(loaded);
    request.onloadend = resolve;
    request.send(file);
  });
  signal?.removeEventListener("abort", abort);
  if (request.status === 200 && request.response) return request.response;
  if (!request.status) throw unreachable();
  const proxy =
    request.status === 413
      ? "A proxy in front of Codex Bridge refused a file of this size."
      : `The upload failed (HTTP ${request.status}).`;
  const { code = "unreachable", message = proxy }: Partial<Problem> = request.response ?? {};
  throw new ApiError(code, message);
}
