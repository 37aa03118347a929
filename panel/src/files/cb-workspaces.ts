import {
  mdiDeleteOutline,
  mdiDownloadOutline,
  mdiFolderOutline,
  mdiFolderPlusOutline,
  mdiHomeOffOutline,
  mdiPlus,
  mdiRenameOutline,
  mdiShieldOutline,
  mdiSourceRepository,
  mdiSquareEditOutline,
  mdiTuneVariant,
} from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { findModel, modeChoices } from "../composer/choices.ts";
import { listWorkspaces } from "../data/api.ts";
import * as files from "../data/files.ts";
import type { About, Model, Workspace, WorkspaceDetails } from "../data/schema";
import { token } from "../data/token.ts";
import { Live } from "../state/live.ts";
import { chatHref, go, pageHref } from "../state/route.ts";
import { counted, revealed, size } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import type { Command } from "../ui/command.ts";
import { download } from "../ui/download.ts";
import { listen } from "../ui/listen.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import { nameField } from "./actions.ts";
import { Access } from "./cb-access.ts";
import { Defaults } from "./cb-defaults.ts";
import { confirmDeletion, restoreHint } from "./trash.ts";
import { unsaved } from "./unsaved.ts";

/** Not the token of any workspace: five characters are not valid base64url. */
export const trashRoute = "trash";

/** The list of workspaces. Their sizes follow one by one, since each takes a walk through its files. */
@customElement("cb-workspaces")
export class Workspaces extends LitElement {
  @property({ attribute: false }) models: Model[] = [];
  @property({ attribute: false }) about?: About;
  private readonly details = new Map<string, WorkspaceDetails | undefined>();
  private readonly list = new Live(this, "workspaces", async () => {
    const list = await listWorkspaces();
    this.measure(list);
    return list;
  });
  private readonly unusable = new Live(this, "workspaces", files.listUnusableDirectories);
  private measuring: Workspace[] = [];

  constructor() {
    super();
    listen(this, window, "focus", () => this.list.refresh()); // folders are added by other means too
    listen(this, window, "focus", () => this.unusable.refresh());
  }

  private get desktop() {
    return this.about?.addon === false;
  }

  private get attached() {
    return Boolean(this.about?.attached);
  }

  private async measure(list: Workspace[]) {
    this.measuring = list;
    for (const { name } of list) {
      if (!this.isConnected || this.measuring !== list) return;
      this.details.set(name, await files.describeWorkspace(name).catch(() => undefined));
      this.requestUpdate();
    }
  }

  private create() {
    ask({
      heading: "New workspace",
      body: nameField(),
      verb: "Create",
      submit: (field) => files.createWorkspace({ name: field("name") }),
    });
  }

  private commands(workspace: Workspace): Command[] {
    const { name, path } = workspace;
    const { models, desktop, attached } = this;
    const chat = () => {
      dispatchEvent(new CustomEvent("cb-start", { detail: name }));
      go(chatHref(""));
    };
    const defaults = () => Object.assign(new Defaults(), { workspace, models, desktop, attached }).show();
    const access = () => Object.assign(new Access(), { workspace }).show();
    const confined = desktop && !attached;
    return [
      { name: "chat", label: "New chat here", icon: mdiSquareEditOutline, run: chat },
      { name: "defaults", label: "Defaults for new chats", icon: mdiTuneVariant, run: defaults },
      ...(confined ? [{ name: "access", label: "Access", icon: mdiShieldOutline, run: access }] : []),
      ...(workspace.homeData
        ? [
            {
              name: "unmark",
              label: "Clear the home data mark",
              icon: mdiHomeOffOutline,
              run: () => clearHomeMark(name),
            },
          ]
        : []),
      {
        name: "download",
        label: "Download as a zip",
        icon: mdiDownloadOutline,
        run: () => download(files.downloadUrl(name, ".")),
      },
      { name: "rename", label: "Rename", icon: mdiRenameOutline, run: () => rename(workspace) },
      {
        name: "delete",
        label: path ? "Remove" : "Delete",
        icon: mdiDeleteOutline,
        dangerous: true,
        run: () => remove(name),
      },
    ];
  }

  override render() {
    return pageFrame(
      "Workspaces",
      html`
      <div class="row top ${this.desktop ? "wrap" : ""}">
        <p class="grow muted small">Each chat works in one folder${this.desktop ? ": a new one, or a project of yours" : ", and can reach no other"}.</p>
        ${this.desktop ? html`<button @click=${addProject}>${icon(mdiFolderPlusOutline)}Add a project</button>` : nothing}
        <button class="primary" @click=${this.create}>${icon(mdiPlus)}New workspace</button>
      </div>
      ${this.list.standIn}
      <ul class="list" ?hidden=${!this.list.value}>${this.list.value?.map((workspace) => this.row(workspace))}</ul>
      ${this.renderUnusableDirectories()}
      <a class="button quiet trash" href=${pageHref("workspaces", trashRoute)}>${icon(mdiDeleteOutline)}Trash</a>
    `,
    );
  }

  private renderUnusableDirectories() {
    const directories = this.unusable.value ?? [];
    if (!directories.length) return nothing;
    return html`<section class="stack">
      <h2>Folders that cannot be workspaces</h2>
      <ul class="list">
        ${directories.map(({ name, cause }) => html`<li class="facts"><b>“${revealed(name)}”</b><p class="muted small">${cause}</p></li>`)}
      </ul>
    </section>`;
  }

  private row(workspace: Workspace) {
    const { name, mode, model, path, noSearch } = workspace;
    const access = this.attached ? undefined : workspace.access;
    const held = this.details.get(name);
    const counts = held
      ? [counted(held.files, "file"), size(held.bytes), counted(held.chats, "chat")]
      : [this.details.has(name) ? "Size unknown" : "Counting…"];
    const facts = path ? [path, ...(held ? [counted(held.chats, "chat")] : [])] : counts;
    const starts = [
      !this.attached && mode !== "edit" && modeChoices.find(({ value }) => value === mode)?.name,
      model && (findModel(this.models, model)?.name ?? model),
      !this.attached && noSearch && "No web search",
      workspace.homeData && "Home data",
      access?.network && "Network",
      access?.git && "Writes .git",
      access?.read && `Reads ${counted(access.read.length, "more folder")}`,
    ];
    return html`<li class="row link">
      <a class="row" href=${pageHref("workspaces", token(name))}>
        ${icon(path ? mdiSourceRepository : mdiFolderOutline)}
        <span class="grow">
          <span class="row wrap title"><span class="clip">${name}</span>${starts.filter(Boolean).map((tag) => html`<span class="tag">${tag}</span>`)}</span>
          <span class="muted small facts">${facts.join(" · ")}</span>
        </span>
      </a>
      ${actionsButton(name, () => this.commands(workspace))}
    </li>`;
  }

  static override styles = [
    pageStyles,
    css`
      .link > a { gap: 14px; margin-right: -8px; }
      li a > .icon { width: 22px; height: 22px; color: var(--accent); }
      .top.wrap p { flex-basis: 16rem; }
      .trash { align-self: start; }
      .facts { overflow-wrap: anywhere; }
      .title { row-gap: 0; font-weight: 500; }
    `,
  ];
}

function clearHomeMark(name: string) {
  return ask({
    heading: "Clear the home data mark?",
    body: html`<p>A chat that had read your home could write to “${name}”. So every chat here asks before each browser or outside MCP call, and has no live web search.</p>
      <p class="muted">Clear the mark only after you have deleted the files that hold data from your home. Chats that have already worked here keep asking.</p>`,
    verb: "Clear the mark",
    dangerous: true,
    submit: () => files.changeWorkspace(name, { homeData: false }),
  });
}

function addProject() {
  return ask({
    heading: "Add a project",
    body: html`<label>Folder<input name="path" placeholder="~/code/app" required autofocus autocomplete="off" autocapitalize="off" spellcheck="false" /></label>
      <p class="muted">A folder on the computer that runs the bridge. Codex works in it where it is, and can read all of it, keys and .env files included.</p>`,
    verb: "Add",
    submit: (field) => files.createWorkspace({ path: field("path") }),
  });
}

function rename({ name, path }: Workspace) {
  const folder = path ? "The folder keeps its own name." : "The folder itself is renamed.";
  return ask({
    heading: `Rename ${name}`,
    body: html`${nameField(name)}<p class="muted">${folder} Its chats and tasks follow it.</p>`,
    verb: "Rename",
    submit: async (field) => unsaved.move(name, (await files.changeWorkspace(name, { name: field("name") })).name),
  });
}

async function remove(name: string) {
  const held = await files.describeWorkspace(name);
  const chats = held.chats
    ? `Its ${counted(held.chats, "chat")} will move to the archive, where you can still read ${held.chats === 1 ? "it" : "them"}.`
    : "It has no chats.";
  const fate = held.path
    ? `will leave this list. Its folder, ${held.path}, stays as it is.`
    : `will move to the trash, with its ${counted(held.files, "file")} (${size(held.bytes)}).`;
  return confirmDeletion(
    {
      heading: held.path ? "Remove this project?" : "Delete this workspace?",
      body: html`<p><b>${name}</b> ${fate} ${restoreHint}</p>
      <p>${chats} Any task that runs there is paused.</p>`,
      verb: held.path ? "Remove" : "Delete",
    },
    async (permanent) => {
      await files.deleteWorkspace(name, permanent);
      unsaved.move(name);
    },
  );
}
