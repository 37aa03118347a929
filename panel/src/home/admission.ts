import { ApiError, pair, unpair } from "../data/api.ts";
import { Saved } from "../data/saved.ts";
import type { Attempt } from "../data/stream.ts";
import * as api from "./api.ts";
import { framed } from "./frame.ts";

/** The part of Home Assistant's own connection that the proof uses. It is not a public API. */
interface Connection {
  connected: boolean;
  sendMessagePromise(message: object): Promise<unknown>;
}

/** How long Home Assistant may be out of the bridge's reach, as after a restart, before a code is offered. */
const patienceMs = 20_000;

/** Gets this browser into the add-on: by Home Assistant's word on who the user is, or else with a code from the log. */
export class Admission {
  /** Why the user is shut out. */
  obstacle?: "not_admin" | "needs_code" | "needs_link";
  private failingSince?: number;
  /** The code for the next visit. Home Assistant clears the storage at logout. */
  private readonly nextCode = new Saved<string>("code", 1);
  private readonly tabs = new BroadcastChannel(`codex-bridge:${location.pathname}`);

  /** Tabs share one cookie, so each must reconnect when another has replaced it. */
  constructor(reconnect: () => void) {
    this.tabs.onmessage = reconnect;
    addEventListener("storage", ({ key, storageArea }) => {
      const loggedOut = key === null && storageArea === localStorage;
      if (loggedOut) unpair().catch(() => undefined);
    });
  }

  readonly attempt = async (): Promise<Attempt> => {
    const cause = await failure(prove());
    const code = this.nextCode.get("");
    if (!cause || (code && cause !== "not_admin" && !(await failure(this.redeem(code))))) return this.admitted();

    if (cause === "unreachable") return this.obstacle ? "asking" : "waiting";
    this.failingSince ??= Date.now();
    const mayPass = cause === "core_unavailable";
    if (mayPass && !this.obstacle && Date.now() - this.failingSince < patienceMs) return "waiting";
    if (cause === "not_admin") this.obstacle = "not_admin";
    if (!this.obstacle) {
      const refusal = await failure(api.printCode());
      if (refusal === "unreachable") return "waiting";
      this.obstacle = refusal === "not_admin" ? refusal : refusal === "no_ingress" ? "needs_link" : "needs_code";
    }
    return mayPass ? "asking" : "refused";
  };

  /** Enters with a code that the user has typed, or with a link's if what stands behind ingress is not the add-on. */
  async enter(code: string) {
    await this.redeem(code).catch((error) => (error?.code === "no_ingress" ? pair(code) : Promise.reject(error)));
    this.admitted();
  }

  private async redeem(code: string) {
    this.nextCode.set("", (await api.redeem(code)).code);
  }

  private admitted(): Attempt {
    this.obstacle = this.failingSince = undefined;
    this.tabs.postMessage("paired");
    return "paired";
  }
}

/** Returns the code of the work's failure, or "" if it succeeds. */
function failure(work: Promise<unknown>): Promise<string> {
  return work.then(
    () => "",
    (error) => (error instanceof ApiError ? error.code : "unproved"),
  );
}

async function prove() {
  const home = framed ? await (parent as { hassConnection?: Promise<{ conn: Connection }> }).hassConnection : undefined;
  if (!home) throw new Error("Home Assistant's connection is not to be found.");
  const lost = new ApiError("unreachable", "Home Assistant is not connected.");
  if (!home.conn.connected) throw lost;

  const { event, nonce, secret } = await api.challenge();
  const fired = home.conn.sendMessagePromise({ type: "fire_event", event_type: event, event_data: { nonce } });
  await Promise.race([fired, new Promise((_, reject) => setTimeout(reject, 10_000, lost))]).catch((error) => {
    // Only administrators may fire events.
    if (error?.code === "unauthorized") throw new ApiError("not_admin", "You are not an administrator.");
    throw home.conn.connected ? error : lost;
  });
  await api.prove(secret);
}
