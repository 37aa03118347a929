import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { effortChoices, findModel, modeChoices, modelChoices } from "../composer/choices.ts";
import { changeWorkspace } from "../data/files.ts";
import type { Model, Workspace } from "../data/schema";
import { Action } from "../ui/action.ts";
import type { Choice } from "../ui/cb-picker.ts";
import { switchRow } from "../ui/controls.ts";
import { Modal } from "../ui/modal.ts";

/** Sets what a workspace's new chats start with. */
@customElement("cb-defaults")
export class Defaults extends Modal {
  @state() workspace!: Workspace;
  models: Model[] = [];
  desktop = false;
  /** Then the server has its own mode and search. */
  attached = false;
  protected heading = "Defaults for new chats";
  private readonly action = new Action(this);

  private save() {
    const { name, mode, model, effort, noSearch } = this.workspace;
    const defaults = { mode, model, effort, noSearch };
    this.action.run(() => changeWorkspace(name, defaults).then(this.close));
  }

  private select(label: string, field: "mode" | "model" | "effort", choices: Choice[]) {
    const pick = ({ target }: Event) => {
      const effort = field === "model" ? "" : this.workspace.effort;
      this.workspace = { ...this.workspace, effort, [field]: (target as HTMLSelectElement).value };
      this.light = false;
    };
    return html`<label class="field">${label}<select aria-label=${label} @change=${pick}>
      ${choices.map(({ value, name, long }) => html`<option value=${value} .selected=${live(value === this.workspace[field])}>${long ?? name}</option>`)}
    </select></label>`;
  }

  private search() {
    const note = "For all chats here, while it is also on in Settings.";
    return switchRow("Web search", note, !this.workspace.noSearch, (on) => {
      this.workspace = { ...this.workspace, noSearch: !on };
      this.light = false;
    });
  }

  protected content() {
    const { name, model, effort } = this.workspace;
    return html`<p class="muted small">A new chat in <b>${name}</b> starts with these. Its other chats keep their own.</p>
      ${this.attached ? nothing : this.select("Mode", "mode", modeChoices)}
      ${this.select("Model", "model", modelChoices(this.models, model, ""))}
      ${this.select("Reasoning", "effort", effortChoices(findModel(this.models, model), effort))}
      ${this.desktop && !this.attached ? this.search() : nothing}
      ${this.footer("Save", this.action, this.save)}`;
  }
}
