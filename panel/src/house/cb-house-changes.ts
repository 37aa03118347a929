import { mdiHomeEditOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { listChanges } from "../data/house.ts";
import type { HomeChange } from "../data/schema";
import { Live } from "../state/live.ts";
import { pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import "./cb-house-change.ts";

/** The proposals that wait, and the changes, newest first. */
@customElement("cb-house-changes")
export class HouseChanges extends LitElement {
  private pages = 1;
  private readonly list = new Live(this, "home", async () => {
    const list = await listChanges("");
    for (let read = 1; read < this.pages && list.next; read++) {
      const { changes, next } = await listChanges(list.next);
      Object.assign(list, { changes: [...list.changes, ...changes], next });
    }
    return list;
  });

  private showOlder() {
    this.pages++;
    this.list.refresh();
  }

  override render() {
    const { value, alert, standIn } = this.list;
    if (!value) return standIn;
    const { proposals, changes, next } = value;
    return html`${alert}${section("Waiting for you", proposals)}${section("History", changes)}
      ${next ? html`<button class="quiet more" @click=${this.showOlder}>Show older changes</button>` : nothing}
      ${proposals.length + changes.length ? nothing : empty}`;
  }

  static override styles = [
    pageStyles,
    css`
      :host { display: flex; flex-direction: column; gap: 16px; }
    `,
  ];
}

function section(heading: string, changes: HomeChange[]) {
  const item = (change: HomeChange) => html`<li><cb-house-change .change=${change}></cb-house-change></li>`;
  return changes.length
    ? html`<section class="stack">
        <h2>${heading}</h2>
        <ul class="list" aria-label=${heading}>${repeat(changes, ({ id }) => id, item)}</ul>
      </section>`
    : nothing;
}

const empty = html`<div class="hero">
  ${icon(mdiHomeEditOutline)}
  <h2>No changes yet</h2>
  <p class="muted">
    When Codex creates, changes or deletes an automation, script or scene, it is listed here with an Undo. Try asking:
    “Turn the porch light on at sunset.”
  </p>
</div>`;
