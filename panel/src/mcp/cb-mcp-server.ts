import { mdiDeleteOutline, mdiDotsVertical, mdiKeyRemove, mdiPencilOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { changeServer, checkServer, getServer, overview, removeServer } from "../data/mcp.ts";
import type { McpChange, McpOverview, McpServer, WorkerRevision } from "../data/schema";
import { Live } from "../state/live.ts";
import { go, pageHref } from "../state/route.ts";
import { revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { menuButton } from "../ui/cb-menu.ts";
import type { Command } from "../ui/command.ts";
import { type Fact, factList } from "../ui/controls.ts";
import { backLink, pageFrame, pageStyles } from "../ui/page.ts";
import { authNames, showServerForm } from "./cb-mcp-form.ts";
import { showSignIn } from "./cb-mcp-sign-in.ts";
import "./cb-mcp-tools.ts";
import { reviewToSwitch, revisionFacts } from "./review.ts";
import { plainHttpWarning, statusLine, statusStyles } from "./status.ts";

/** One server: how it stands, what mends it, and its tools. */
@customElement("cb-mcp-server")
export class Server extends LitElement {
  @property() name = "";
  private readonly live = new Live(this, "mcp", () => Promise.all([getServer(this.name), overview()]));
  private readonly action = new Action(this);

  override render() {
    const [server, all] = this.live.value ?? [];
    return pageFrame(
      `Server ${this.name}`,
      html`
        <div class="row">
          ${backLink(pageHref("mcp"), "All servers")}
          <h2 class="grow">${this.name}</h2>
          ${server && all ? menuButton("Server actions", mdiDotsVertical, () => commands(server, all)) : nothing}
        </div>
        ${this.live.standIn}
        ${server && all ? this.details(server, all) : nothing}
      `,
    );
  }

  private details(server: McpServer, all: McpOverview) {
    const revisions = all.packages.find(({ id }) => id === server.package)?.revisions ?? [];
    const used = revisions.find(({ id, digest }) => id === server.revision && digest === server.digest);
    const facts = server.package ? workerFacts(server, used, all.limits) : remoteFacts(server);
    const others = server.state === "off" ? [] : revisions.filter((revision) => revision !== used);
    return html`<div class="card stack">
        <div role="status">${statusLine(server)}</div>
        ${server.error && server.state !== "connecting" ? html`<cb-alert>${revealed(server.error)}</cb-alert>` : nothing}
        ${this.action.alert}
        <div class="row wrap" ?hidden=${server.state === "off"}>
          ${this.steps(server, all)}
          ${others.map(
            (revision) => html`<button @click=${() => reviewToSwitch(server.name, revision, all.limits)}>
              ${Number(revision.id) < Number(server.revision) ? "Go back to" : "Update to"} revision ${revision.id}
            </button>`,
          )}
        </div>
        ${factList(facts)}
      </div>
      <cb-mcp-tools .server=${server} .locked=${!all.enabled}></cb-mcp-tools>`;
  }

  /** What mends the server comes first. */
  private steps(server: McpServer, all: McpOverview) {
    const { name, state, paused } = server;
    const button = (label: string, work: () => Promise<unknown>, look = "") =>
      html`<button class=${look} aria-disabled=${this.action.busy} @click=${() => this.action.run(work)}>${label}</button>`;
    const change = (change: McpChange) => () => changeServer(name, change);
    const blocked = ["signedOut", "noCredential", "review"].includes(state);
    return [
      state === "signedOut" ? button("Sign in", () => showSignIn(name, all), "primary") : nothing,
      state === "noCredential" ? button("Add a credential", () => showServerForm(all, server), "primary") : nothing,
      state === "moved" ? button("Approve the new address", change({ local: true }), "primary") : nothing,
      button(paused ? "Resume" : "Pause", change({ paused: !paused }), state === "paused" ? "primary" : ""),
      blocked ? nothing : button(server.error ? "Try again" : "Check", () => checkServer(name)),
    ];
  }

  static override styles = [
    pageStyles,
    statusStyles,
    css`dl { padding-top: 12px; border-top: 1px solid var(--line); }`,
  ];
}

function remoteFacts({ origin = "", addresses, auth, headers }: McpServer): Fact[] {
  const warning = origin.startsWith("http:") ? html`<p class="warn">${plainHttpWarning}</p>` : nothing;
  return [
    ["Address", html`${origin} <span class="muted">(its path is kept secret)</span>${warning}`],
    ["Network", addresses ? `Local, approved at ${addresses.join(", ")}` : "The public internet"],
    ["Credential", headers ? `Headers: ${headers.join(", ")}` : authNames[auth]],
  ];
}

const workerFacts = (server: McpServer, used: WorkerRevision | undefined, limits: string): Fact[] => [
  ["Package", `${server.package}, revision ${server.revision}`],
  ...(used ? revisionFacts(used, limits) : []),
];

function commands(server: McpServer, all: McpOverview): Command[] {
  const { name, auth, state } = server;
  const confirmed = (label: string, path: string, text: string, submit: () => Promise<unknown>): Command => ({
    name: label,
    label,
    icon: path,
    dangerous: true,
    run: () => ask({ heading: `${label}?`, body: html`<p>${text}</p>`, verb: label, dangerous: true, submit }),
  });
  const edit = { name: "edit", label: "Edit", icon: mdiPencilOutline, run: () => showServerForm(all, server) };
  const forget = confirmed(
    auth === "oauth" ? "Sign out" : "Remove credential",
    mdiKeyRemove,
    `Codex Bridge forgets its secrets for ${name}, which is blocked until it has new ones.`,
    () => changeServer(name, { removeCredential: true }),
  );
  const remove = confirmed(
    "Remove server",
    mdiDeleteOutline,
    `This stops ${name}, and forgets its credential and your choices for its tools.`,
    () => removeServer(name).then(() => go(pageHref("mcp"))),
  );
  if (server.package || !all.enabled) return [remove];
  return auth === "none" || state === "noCredential" ? [edit, remove] : [edit, forget, remove];
}
