import { mdiDeleteOutline, mdiPencilOutline, mdiPlus } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Skill } from "../data/schema";
import { createSkill, deleteSkill, listSkills, readSkill, saveSkill, switchSkill } from "../data/skills.ts";
import { restoreHint } from "../files/trash.ts";
import { Live } from "../state/live.ts";
import { ask } from "../ui/cb-form.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import { attempt } from "../ui/command.ts";
import { icon } from "../ui/styles.ts";
import { edit } from "./cb-teaching-editor.ts";
import { rowStyles, toggle } from "./rows.ts";

/** The skills of a workspace, which never changes. */
@customElement("cb-skill-list")
export class SkillList extends LitElement {
  @property() workspace = "";
  private readonly skills = new Live(this, "skills", () => listSkills(this.workspace));

  private create() {
    edit({
      draftKey: `new-skill/${this.workspace}`,
      heading: "New skill",
      intro: html`<label>Name<input name="name" required maxlength="64" autocomplete="off" placeholder="Weekly report" /></label>
        <label>When to use it<input name="description" autocomplete="off" placeholder="When I ask how the week went" /></label>`,
      label: "Steps",
      placeholder:
        "1. Read this week's files in energy/.\n2. Compare them with last week's.\n\nOr paste a whole SKILL.md.",
      read: async () => ({ text: "", version: "" }),
      save: ({ text }, field) =>
        createSkill(this.workspace, { name: field("name"), description: field("description"), text }),
    });
  }

  private edit({ id, name, problem }: Skill) {
    const read = async () => {
      const { text, version } = await readSkill(this.workspace, id);
      return { text: text || `---\nname: ${name}\ndescription: \n---\n\n`, version };
    };
    const intro = problem && html`<p class="bad plain">${problem}</p>`;
    return edit({
      draftKey: `skill/${this.workspace}/${id}`,
      heading: name,
      intro,
      label: "SKILL.md",
      read,
      save: (text) => saveSkill(this.workspace, id, text),
    });
  }

  private delete({ id, name }: Skill) {
    return ask({
      heading: `Delete ${name}?`,
      body: html`<p>The folder <code>.agents/skills/${id}</code> will move to the trash. ${restoreHint}</p>`,
      verb: "Delete",
      dangerous: true,
      submit: () => deleteSkill(this.workspace, id),
    });
  }

  private row(skill: Skill) {
    const { id, name, description, enabled, problem } = skill;
    const flip = (on: boolean) => attempt(() => switchSkill(this.workspace, id, on)).then(() => this.skills.refresh());
    return html`<li class="row">
      <button class="entry" @click=${() => attempt(() => this.edit(skill))}>
        <span class="name">${name}</span> <span class="tag">${problem ? "Broken" : ""}</span>
        <span class=${problem ? "note bad" : "muted excerpt"}>${problem ?? description}</span>
      </button>
      ${toggle(`Use ${name}`, enabled, flip)}
      ${actionsButton(name, () => [
        { name: "edit", label: "Edit", icon: mdiPencilOutline, run: () => this.edit(skill) },
        { name: "delete", label: "Delete", icon: mdiDeleteOutline, dangerous: true, run: () => this.delete(skill) },
      ])}
    </li>`;
  }

  override render() {
    const skills = this.skills.value ?? [];
    return html`<section class="stack">
      <div class="row"><h3 class="grow">Skills</h3><button @click=${this.create}>${icon(mdiPlus)}New skill</button></div>
      <p class="muted small">A skill holds the steps for one kind of job. Codex picks it when it fits, or when you type $ and its name.</p>
      ${this.skills.alert}
      <ul class="list" aria-label="Skills" ?hidden=${!skills.length}>
        ${repeat(
          skills,
          ({ id }) => id,
          (skill) => this.row(skill),
        )}
      </ul>
    </section>`;
  }

  static override styles = [rowStyles, css`section { margin-top: 8px; }`];
}
