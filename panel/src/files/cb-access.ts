import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { changeWorkspace } from "../data/files.ts";
import type { Workspace, WorkspaceAccess } from "../data/schema";
import { Action } from "../ui/action.ts";
import { switchRow } from "../ui/controls.ts";
import { Modal } from "../ui/modal.ts";

const notes = {
  network:
    "Commands can send your files anywhere, and reach all that this computer can, its own ports included. Never in Observe or Plan mode.",
  git: "Commands can commit, but also add hooks and settings that your own git will run outside the sandbox.",
};

/** Sets what a workspace's commands and terminals can reach beyond its folder. */
@customElement("cb-access")
export class Access extends Modal {
  workspace!: Workspace;
  @state() private edits: WorkspaceAccess = {};
  protected heading = "Access";
  private readonly action = new Action(this);

  private edit(change: WorkspaceAccess) {
    this.edits = { ...this.edits, ...change };
    this.light = false;
  }

  private save() {
    this.action.run(() => changeWorkspace(this.workspace.name, this.edits).then(this.close));
  }

  protected content() {
    const { name, path, access } = this.workspace;
    const { network = false, git = false } = { ...access, ...this.edits };
    const typed = ({ target }: Event) => this.edit({ read: (target as HTMLTextAreaElement).value.split("\n") });
    return html`<p class="muted small">For every chat, task and terminal in <b>${name}</b>.</p>
      ${switchRow("Network", notes.network, network, (network) => this.edit({ network }))}
      ${path ? switchRow("Write to .git", notes.git, git, (git) => this.edit({ git })) : nothing}
      <label class="field"><span class="name">More folders to read</span>
        <textarea rows="3" placeholder="/opt/go" autocapitalize="off" spellcheck="false"
          .defaultValue=${access?.read?.join("\n") ?? ""} @input=${typed}></textarea>
        <span class="note muted">For toolchains, one on each line. The programs in a folder's bin can be run by name.</span>
      </label>
      ${this.footer("Save", this.action, this.save)}`;
  }
}
