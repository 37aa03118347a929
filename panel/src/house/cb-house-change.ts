import { mdiAlertOutline, mdiUndo } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { decide, type Verdict } from "../data/house.ts";
import type { HomeChange, HomeChangeState } from "../data/schema";
import { chatHref } from "../state/route.ts";
import { moment, revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import "../ui/cb-diff.ts";
import { ask } from "../ui/cb-form.ts";
import { base, icon, spinner } from "../ui/styles.ts";

const events: Record<HomeChangeState, string> = {
  proposed: "Proposed",
  declined: "Declined",
  applying: "Approved",
  applied: "Approved",
  failed: "Approved",
  undoing: "Approved",
  undone: "Approved",
};

const tags: Partial<Record<HomeChangeState, string>> = {
  declined: "Declined",
  applying: "Saving",
  failed: "Failed",
  undoing: "Undoing",
  undone: "Undone",
};

const happened = (what: string, at: string, by?: string) => `${what}${by ? ` by ${by}` : ""}, ${moment(at)}`;

/** One change to the home. A proposal shows all of itself, since that is what gets approved. */
@customElement("cb-house-change")
export class HouseChange extends LitElement {
  @property({ attribute: false }) change!: HomeChange;
  @state() private open = false;
  private readonly action = new Action(this);

  private button(verdict: Verdict, label: string, look = "") {
    const press = () => this.action.run(() => decide(this.change.id, verdict));
    return html`<button class=${look} aria-disabled=${this.action.busy} @click=${press}>${label}</button>`;
  }

  private undo() {
    const { id, title, kind } = this.change;
    ask({
      heading: "Undo this change?",
      body: html`<p>${revealed(title)}</p><p class="muted">Home Assistant goes back to how this ${kind} was before, unless it has been changed since.</p>`,
      verb: "Undo",
      submit: () => decide(id, "undo"),
    });
  }

  private toggled(event: Event) {
    this.open = (event.target as HTMLDetailsElement).open;
  }

  override render() {
    const { title, state, at, by, undoneAt, undoneBy, chat, chatTitle, trouble } = this.change;
    return html`<div class="row top">
        <div class="grow">
          <h3 class="plain">${revealed(title)}</h3>
          <p class="muted small">
            ${happened(events[state], at, by)} · ${chatTitle ? html`<a href=${chatHref(chat)}>${chatTitle}</a>` : "its chat was deleted"}
          </p>
          ${state === "undone" && undoneAt ? html`<p class="muted small">${happened("Undone", undoneAt, undoneBy)}</p>` : nothing}
        </div>
        ${tags[state] ? html`<span class="tag ${state}">${tags[state]}</span>` : nothing}
        ${state === "applied" ? html`<button aria-label="Undo: ${title}" @click=${this.undo}>${icon(mdiUndo)}Undo</button>` : nothing}
      </div>
      ${trouble ? html`<p class="small bad plain">${trouble}</p>` : nothing}
      ${
        state === "proposed"
          ? html`${this.content()}${this.action.alert}
              <div class="row">${this.button("approve", "Approve", "primary")}${this.button("decline", "Decline")}${this.action.busy ? spinner : nothing}</div>`
          : html`<details @toggle=${this.toggled}><summary class="muted small">Diff</summary>${this.open ? this.content() : nothing}</details>`
      }`;
  }

  private content() {
    const { warnings = [], notes = [], diff } = this.change;
    return html`<div class="stack content">
      ${warnings.map((text) => html`<p class="row top small"><span class="row warn">${icon(mdiAlertOutline)}</span><span class="plain">${revealed(text)}</span></p>`)}
      <cb-diff .diff=${diff}></cb-diff>
      ${notes.map((text) => html`<p class="muted small plain">${revealed(text)}</p>`)}
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex-direction: column; gap: 8px; }
      p { overflow-wrap: anywhere; }
      a { color: inherit; }
      .top { align-items: start; }
      .tag { margin-top: 2px; }
      .failed { color: var(--bad); }
      .content { gap: 8px; }
      summary { width: fit-content; }
      details .content { margin-top: 8px; }
    `,
  ];
}
