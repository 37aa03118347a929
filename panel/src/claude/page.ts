import { mdiFolderOutline } from "@mdi/js";
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { listWorkspaces } from "../data/api.ts";
import { continueSession, listSessions, readSession } from "../data/claude.ts";
import type { ClaudeSession } from "../data/schema";
import type { View } from "../shell/pages.ts";
import { Live } from "../state/live.ts";
import { chatHref, go, pageHref } from "../state/route.ts";
import { moment } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";
import "../ui/cb-markdown.ts";
import "../ui/cb-picker.ts";
import { attempt } from "../ui/command.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";

export const view: View = (_, place) =>
  html`<cb-claude-sessions .workspace=${place || "default"}></cb-claude-sessions>`;

const perPage = 100;
const previewed = 40;

/** The sessions that Claude Code has saved in a workspace. */
@customElement("cb-claude-sessions")
export class Sessions extends LitElement {
  @property() workspace = "";
  @state() private shown = perPage;
  private readonly workspaces = new Live(this, "workspaces", listWorkspaces);
  private readonly sessions = new Live(this, "claude", () => listSessions(this.workspace));

  override willUpdate(changed: PropertyValues<this>) {
    if (!changed.has("workspace") || !this.hasUpdated) return;
    this.sessions.value = undefined;
    this.shown = perPage;
    this.sessions.refresh();
  }

  override render() {
    const sessions = this.sessions.value ?? [];
    const choices = (this.workspaces.value ?? [{ name: this.workspace }]).map(({ name }) => ({ value: name, name }));
    const more = () => {
      this.shown += perPage;
    };
    return pageFrame(
      "Claude Code sessions",
      html`
      <div class="row wrap">
        <p class="grow lead muted small">What you began with Claude Code in this folder, here or in a terminal.</p>
        <cb-picker label="Workspace" .icon=${mdiFolderOutline} .choices=${choices} .value=${this.workspace}
          @cb-pick=${(event: CustomEvent<string>) => go(pageHref("claude", event.detail))}></cb-picker>
      </div>
      ${this.sessions.standIn}
      ${sessions.length ? html`<ul class="list">${sessions.slice(0, this.shown).map((session) => this.entry(session))}</ul>` : nothing}
      ${this.sessions.value?.length === 0 ? html`<p class="muted">Claude Code has no sessions in this workspace.</p>` : nothing}
      ${sessions.length > this.shown ? html`<button class="quiet more" @click=${more}>Older sessions</button>` : nothing}
    `,
    );
  }

  private entry({ id, title, updatedAt, chat }: ClaudeSession) {
    return html`<li class="row">
      <div class="grow"><h2>${title}</h2><p class="muted small">${moment(updatedAt)}</p></div>
      ${
        chat
          ? html`<a class="button" href=${chatHref(chat)} aria-label="Open chat: ${title}">Open chat</a>`
          : html`<button aria-label="Read: ${title}" aria-haspopup="dialog" @click=${() => attempt(() => read(this.workspace, id))}>Read</button>`
      }
    </li>`;
  }

  static override styles = [
    pageStyles,
    css`
      h2 { font-size: 0.9375rem; }
      .lead { min-width: 12rem; }
      cb-picker { padding: 0 4px; border-radius: 10px; background: var(--tint); }
      li > :last-child { flex: none; }
    `,
  ];
}

async function read(workspace: string, id: string) {
  const { title, items } = await readSession(workspace, id);
  const messages = items.filter(({ kind }) => kind === "user" || kind === "answer");
  await ask({
    heading: title,
    body: html`
      ${messages.length > previewed ? html`<p class="muted small">These are the last ${previewed} of ${messages.length} messages.</p>` : nothing}
      ${messages
        .slice(-previewed)
        .map(({ kind, text }) =>
          kind === "user"
            ? html`<div><p class="muted small">You</p><p class="plain">${text || "An image"}</p></div>`
            : html`<div><p class="muted small">Claude</p><cb-markdown .text=${text}></cb-markdown></div>`,
        )}
      <p class="muted small">The chat shows every step, and goes on in this same session. Close it in the terminal first.</p>`,
    verb: "Continue here",
    submit: async () => go(chatHref((await continueSession(workspace, id)).id)),
  });
}
