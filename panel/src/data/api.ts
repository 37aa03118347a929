// Every HTTP call of the panel. URLs are relative, because ingress adds a prefix.
import type {
  Account,
  Answer,
  Chat,
  ChatPage,
  Draft,
  HostIdentity,
  ItemPage,
  NewChat,
  NewMessage,
  Options,
  Settings as Preferences,
  Problem,
  Query,
  Results,
  Revision,
  Status,
  Upload,
  Workspace,
} from "./schema";

/** The terms of a chat's next turn. */
export type Settings = Pick<Chat, "mode" | "model" | "effort" | "tier" | "daybreak" | "plan">;

/** A failed call. Its message is a sentence fit to show. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const failedWith = (error: unknown, code: string) => error instanceof ApiError && error.code === code;
export const unreachable = () =>
  new ApiError("unreachable", "Codex Bridge could not be reached. Try again in a moment.");

const timeoutMs = 30_000;
const uploadTimeoutMs = 120_000;

export async function call<T = void>(method: string, url: string, body: object = {}, limitMs?: number): Promise<T> {
  const upload = body instanceof Blob;
  const json = method !== "GET" && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const signal = AbortSignal.timeout(limitMs ?? (upload ? uploadTimeoutMs : timeoutMs));
  const response = await fetch(url, { method, signal, ...(upload ? { body } : json) }).catch(() => {
    throw unreachable();
  });
  if (response.status === 204) return undefined as T;
  // A proxy in front of the bridge answers its own errors, and not in JSON.
  const result: unknown = await response.json().catch(() => undefined);
  if (response.ok && result) return result as T;
  const { code, message } = (result ?? {}) as Partial<Problem>;
  throw new ApiError(code ?? "unreachable", message ?? `The request failed (HTTP ${response.status}). Try again.`);
}

export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return `api/${String.raw(parts, ...values.map(encodeURIComponent))}`;
}

/** Makes the id that lets a write be repeated safely. Plain HTTP has no crypto.randomUUID. */
export function newRequestId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("-");
}

export const pair = (code: string) => call("POST", route`pair`, { code });
export const identity = () => call<HostIdentity>("GET", route`identity`);
export const unpair = () => call("DELETE", route`sessions/current`);
export const status = () => call<Status>("GET", route`status`);
export const wake = () => call("POST", route`wake`);

export const login = () => call<Account>("POST", route`account/login`);
export const cancelLogin = () => call("DELETE", route`account/login`);
export const logout = () => call("POST", route`account/logout`);

export const listWorkspaces = () => call<Workspace[]>("GET", route`workspaces`);
export const listChats = (before: string) => call<ChatPage>("GET", route`chats?before=${before}`);
export const listArchive = (before: string) => call<ChatPage>("GET", route`chats?archived=true&before=${before}`);
export const inbox = () => call<Chat[]>("GET", route`inbox`);
export const search = (query: Query) => call<Results>("POST", route`search`, query);

export const createChat = (chat: NewChat) => call<Chat>("POST", route`chats`, chat);
export const updateChat = (chat: string, change: Options) => call<Chat>("PATCH", route`chats/${chat}`, change);
export const deleteChat = (chat: string) => call("DELETE", route`chats/${chat}`);
export const fork = (chat: string, requestId: string, through?: number) =>
  call<Chat>("POST", route`chats/${chat}/fork`, { requestId, through });
export const clearGoal = (chat: string) => call("DELETE", route`chats/${chat}/goal`);
export const itemsBefore = (chat: string, seq: number) =>
  call<ItemPage>("GET", route`chats/${chat}/items?before=${seq}`);
export const itemsFrom = (chat: string, seq: number) => call<ItemPage>("GET", route`chats/${chat}/items?from=${seq}`);

export const send = (chat: string, message: NewMessage) =>
  call<unknown>("POST", route`chats/${chat}/messages`, message);
export const revise = (chat: string, message: string, change: Revision) =>
  call("PATCH", route`chats/${chat}/queue/${message}`, change);
export const unqueue = (chat: string, message: string) => call("DELETE", route`chats/${chat}/queue/${message}`);
export const resume = (chat: string) => call("POST", route`chats/${chat}/resume`);
export const stop = (chat: string) => call("POST", route`chats/${chat}/stop`);
export const answer = (request: string, answer: Answer) => call("POST", route`requests/${request}/answer`, answer);

export const getDraft = (chat: string) => call<Draft>("GET", route`drafts/${chat || "new"}`);
export const putDraft = (chat: string, draft: Draft) => call("PUT", route`drafts/${chat || "new"}`, draft);
export const uploadImage = (image: Blob) => call<Upload>("POST", route`images`, image);
export const getPreferences = () => call<Preferences>("GET", route`settings`);
export const putPreferences = (change: Preferences) => call<unknown>("PUT", route`settings`, change);

export const exportUrl = (chat: string) => route`chats/${chat}/export`;
export const queueHoldUrl = (chat: string, message: string, hold: string) =>
  route`chats/${chat}/queue/${message}/holds/${hold}`;
export const imageUrl = (chat: string, image: string) =>
  chat ? route`chats/${chat}/images/${image}` : route`images/${image}`;
export const itemTextUrl = (chat: string, seq: number) => route`chats/${chat}/items/${seq}/text`;
export const socketUrl = (path: string) => new URL(path, location.href).href.replace(/^http/, "ws");
export const streamUrl = () => socketUrl(route`stream`);
