import { mdiCheckCircle, mdiCircleOutline, mdiCircleSlice4 } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Item, Step } from "../data/schema";
import { base, icon } from "../ui/styles.ts";

const marks: Record<string, [label: string, path: string]> = {
  completed: ["Done", mdiCheckCircle],
  inProgress: ["In progress", mdiCircleSlice4],
};

/** The steps that Codex has set itself, ticked off as it goes. */
@customElement("cb-checklist")
export class Checklist extends LitElement {
  @property({ attribute: false }) item!: Item;

  override render() {
    const { steps = [], text } = this.item;
    const done = steps.filter(({ status }) => status === "completed").length;
    return html`<div class="card small" role="group" aria-label="Checklist">
      <p class="muted plain">${done} of ${steps.length} done${text ? ` · ${text}` : nothing}</p>
      <ul>${steps.map(step)}</ul>
    </div>`;
  }

  static override styles = [
    base,
    css`
      .card { padding: 10px 14px; }
      ul { padding: 0; }
      li { display: flex; gap: 8px; margin-top: 6px; }
      li > .row { height: 1.5em; color: var(--muted); }
      .completed { color: var(--muted); }
      .completed > .row { color: var(--good); }
      .inProgress { font-weight: 500; }
      .inProgress > .row { color: var(--accent); }
    `,
  ];
}

function step({ text, status }: Step) {
  const [label, path] = marks[status] ?? ["To do", mdiCircleOutline];
  return html`<li class=${status}>
    <span class="row" role="img" aria-label=${label}>${icon(path)}</span><span class="grow plain">${text}</span>
  </li>`;
}
