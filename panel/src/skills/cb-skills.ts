import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import { listWorkspaces } from "../data/api.ts";
import { token } from "../data/token.ts";
import { Live } from "../state/live.ts";
import { go, pageHref } from "../state/route.ts";
import { pageFrame } from "../ui/page.ts";
import "./cb-instructions.ts";
import "./cb-skill-list.ts";
import { rowStyles } from "./rows.ts";

/** What Codex has been taught: everywhere, and in one workspace. */
@customElement("cb-skills")
export class Skills extends LitElement {
  @property() workspace = "";
  private readonly workspaces = new Live(this, "workspaces", listWorkspaces);

  private pick(event: Event) {
    go(pageHref("skills", token((event.target as HTMLSelectElement).value)));
  }

  override render() {
    const names = new Set([...(this.workspaces.value ?? []).map(({ name }) => name), this.workspace]);
    return pageFrame(
      "Skills and instructions",
      html`
        <section class="stack">
          <h2>In every workspace</h2>
          <cb-instructions></cb-instructions>
          <p class="muted small">Skills for every workspace come with <a href=${pageHref("plugins")}>plugins</a>.</p>
        </section>
        <section class="stack">
          <div class="row">
            <h2>In workspace</h2>
            <select aria-label="Workspace" @change=${this.pick}>
              ${[...names].map((name) => html`<option value=${name} .selected=${live(name === this.workspace)}>${name}</option>`)}
            </select>
          </div>
          ${this.workspaces.alert}
          ${keyed(this.workspace, html`<cb-instructions .workspace=${this.workspace}></cb-instructions><cb-skill-list .workspace=${this.workspace}></cb-skill-list>`)}
        </section>
      `,
    );
  }

  static override styles = [rowStyles, css`h2 { flex: none; }`];
}
