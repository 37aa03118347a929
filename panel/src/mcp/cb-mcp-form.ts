import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { failedWith, newRequestId } from "../data/api.ts";
import { addServer, changeServer } from "../data/mcp.ts";
import type { McpAuth, McpCredential, McpOverview, McpServer } from "../data/schema";
import { go, pageHref } from "../state/route.ts";
import { Action, reason } from "../ui/action.ts";
import { Modal } from "../ui/modal.ts";
import { redirectOf, showSignIn } from "./cb-mcp-sign-in.ts";

export const authNames: Record<McpAuth, string> = {
  none: "None",
  oauth: "OAuth sign-in",
  bearer: "Bearer token",
  headers: "Headers",
};

const maxHeaders = 8;

/** Adds a remote server, or changes the given one. */
export async function showServerForm(all: McpOverview, server?: McpServer) {
  const form = Object.assign(new ServerForm(), {
    all,
    server,
    heading: server ? `Edit ${server.name}` : "Add a server",
  });
  await form.show();
  if (!form.saved) return;
  if (!server) go(pageHref("mcp", form.saved.name));
  if (form.saved.state === "signedOut") await showSignIn(form.saved.name, all);
}

@customElement("cb-mcp-form")
class ServerForm extends Modal {
  heading = "";
  all!: McpOverview;
  server?: McpServer;
  saved?: McpServer;
  /** Empty while a saved credential is neither kept nor replaced. */
  @state() private choice: McpAuth | "keep" | "remove" | "" = "none";
  @state() private headerCount = 1;
  /** Why the URL needs acknowledging, in the bridge's words. */
  @state() private local = "";
  @state() private newUrl = false;
  private readonly action = new Action(this);
  private requestId = newRequestId();

  private get hasCredential() {
    return this.server !== undefined && this.server.auth !== "none" && this.server.state !== "noCredential";
  }

  override connectedCallback() {
    this.choice = this.hasCredential ? "keep" : (this.server?.auth ?? "none");
    super.connectedCallback();
  }

  private edited({ target }: Event) {
    const { name, value } = target as HTMLInputElement;
    this.light = false;
    this.requestId = newRequestId();
    if (name === "auth") this.choice = value as typeof this.choice;
    if (name !== "url") return;
    this.local = "";
    // A saved credential goes to a new URL only by a choice that is made for that URL.
    if (this.newUrl !== (value !== "") && ["keep", ""].includes(this.choice)) this.choice = value ? "" : "keep";
    this.newUrl = value !== "";
  }

  private credential(fields: FormData): McpCredential | undefined {
    const kind = this.choice;
    if (kind === "" || kind === "keep" || kind === "remove") return undefined;
    const text = (name: string) => String(fields.get(name) ?? "");
    const values = fields.getAll("headerValue");
    const headers = fields
      .getAll("headerName")
      .map((name, index) => ({ name: String(name), value: String(values[index]) }))
      .filter(({ name, value }) => name || value);
    return { kind, headers, token: text("token"), clientId: text("clientId"), clientSecret: text("clientSecret") };
  }

  private submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    const { server, choice, requestId } = this;
    const given = { url: String(fields.get("url")), local: fields.has("local"), credential: this.credential(fields) };
    const kept = { keepCredential: choice === "keep", removeCredential: choice === "remove" };
    this.action.run(async () => {
      try {
        this.saved = await (server
          ? changeServer(server.name, { ...given, ...kept })
          : addServer({ ...given, requestId, name: String(fields.get("name")) }));
        this.close();
      } catch (error) {
        if (!failedWith(error, "acknowledge_local")) throw error;
        this.local = reason(error);
      }
    });
  }

  protected content() {
    const { server, action, choice } = this;
    const choices = {
      ...(choice === "" && { "": "Choose for the new URL…" }),
      ...(this.hasCredential && { keep: "Keep the saved credential", remove: "Remove it, and block the server" }),
      ...authNames,
    };
    return html`<form class="stack small" autocomplete="off" autocapitalize="none" spellcheck="false" @submit=${this.submit} @input=${this.edited}>
      ${server ? nothing : html`<label class="field">Name<input name="name" required autofocus maxlength="64" placeholder="ha-mcp" /></label>`}
      <label class="field">${server ? "New URL" : "URL"}
        <input name="url" inputmode="url" ?required=${!server} placeholder=${server ? `${server.origin}/…` : "https://example.com/mcp"} aria-describedby="url" />
      </label>
      <p id="url" class="hint">
        ${server ? "Leave it empty to keep the saved one. On another host, every tool is denied again." : "Its path may be a secret, so it is never shown again."}
      </p>
      <label class="field">Authentication
        <select name="auth" required>
          ${Object.entries(choices).map(([value, name]) => html`<option value=${value} .selected=${value === choice}>${name}</option>`)}
        </select>
      </label>
      ${this.secrets()}
      ${
        this.local
          ? html`<div class="card stack" role="alert">
              <p class="plain">${this.local}</p>
              <label class="option"><input type="checkbox" name="local" required />I trust this server on my network</label>
            </div>`
          : nothing
      }
      ${this.footer(server ? "Save" : "Add", action)}
    </form>`;
  }

  private secrets() {
    const secret = (name: string, label: string, required = false) =>
      html`<label class="field grow">${label}<input name=${name} type="password" autocomplete="new-password" ?required=${required} /></label>`;
    const hint = html`<p class="hint">Secrets are never shown again, and Codex never sees them.</p>`;
    switch (this.choice) {
      case "bearer":
        return html`${secret("token", "Token", true)}${hint}`;
      case "headers":
        return html`${Array.from(
          { length: this.headerCount },
          (_, index) => html`<div class="row">
            <label class="field grow">Header<input name="headerName" placeholder="X-Api-Key" ?required=${index === 0} /></label>
            ${secret("headerValue", "Value", index === 0)}
          </div>`,
        )}${hint}
        <div class="row" ?hidden=${this.headerCount === maxHeaders}>
          <button type="button" @click=${() => this.headerCount++}>Another header</button>
        </div>`;
      case "oauth":
        return html`<details>
          <summary>The provider gave me a client ID</summary>
          <div class="stack">
            <p class="muted plain">Register this redirect address with it: <code>${redirectOf(this.all)}</code></p>
            <label class="field">Client ID<input name="clientId" /></label>
            ${secret("clientSecret", "Client secret, if any")}
          </div>
        </details>`;
      default:
        return nothing;
    }
  }

  static override styles = [
    ...Modal.styles,
    css`
      details .stack { margin-top: 8px; }
      .hint { margin-top: -8px; color: var(--muted); font-size: 0.8125rem; overflow-wrap: anywhere; }
      .card { gap: 6px; border-color: color-mix(in srgb, var(--warn) 55%, var(--line)); }
    `,
  ];
}
