import { mdiHistory } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { readInstructions, saveInstructions } from "../data/skills.ts";
import { Live } from "../state/live.ts";
import { attempt } from "../ui/command.ts";
import { icon } from "../ui/styles.ts";
import { showEarlier } from "./cb-earlier.ts";
import { edit } from "./cb-teaching-editor.ts";
import { rowStyles } from "./rows.ts";

const global = {
  title: "Global instructions",
  empty: "How Codex should answer everywhere: your language, your units, what to leave alone.",
  example: "Answer in Dutch, and keep it short.\nGive temperatures in °C.",
};
const own = {
  title: "AGENTS.md",
  empty: "What Codex should know in every chat of this workspace.",
  example: "Meter readings are in energy/, one CSV a month.\nPut reports in reports/, named by date.",
};

/** The global instructions, or those of a workspace, which never changes. */
@customElement("cb-instructions")
export class InstructionsCard extends LitElement {
  @property() workspace = "";
  private readonly now = new Live(this, "skills", () => readInstructions(this.workspace));

  private get words() {
    return this.workspace ? own : global;
  }

  private edit() {
    const { workspace, words } = this;
    attempt(() =>
      edit({
        draftKey: `instructions/${workspace}`,
        heading: workspace ? `AGENTS.md in ${workspace}` : words.title,
        label: "Codex follows these from its next turn.",
        placeholder: words.example,
        read: () => readInstructions(workspace),
        save: (text) => saveInstructions(workspace, text),
      }),
    );
  }

  override render() {
    const now = this.now.value;
    if (!now) return this.now.alert;
    const { title, empty } = this.words;
    const excerpt = now.text.trim().slice(0, 400);
    return html`<div class="card row">
      <div class="grow small">
        <h3>${title}</h3>
        ${now.problem ? html`<p class="bad plain">${now.problem}</p>` : html`<p class="muted excerpt plain">${excerpt.replace(/\n+/g, "\n") || empty}</p>`}
      </div>
      <button class="quiet round" ?hidden=${!now.earlier.length || now.problem} aria-label="Earlier versions of ${title}" title="Earlier versions"
        @click=${() => showEarlier(this.workspace, now)}>${icon(mdiHistory)}</button>
      <button ?hidden=${now.problem} aria-label="${excerpt ? "Edit" : "Write"} ${title}" @click=${this.edit}>${excerpt ? "Edit" : "Write"}</button>
    </div>`;
  }

  static override styles = [rowStyles, css`@media (max-width: 480px) { .card { padding-inline: 12px; } }`];
}
