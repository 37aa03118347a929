import { mdiMapOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { newRequestId, send } from "../data/api.ts";
import type { Item } from "../data/schema";
import { Action } from "../ui/action.ts";
import "../ui/cb-copy.ts";
import "../ui/cb-markdown.ts";
import { base, icon } from "../ui/styles.ts";

/** A plan that Codex proposes. */
@customElement("cb-plan")
export class Plan extends LitElement {
  @property({ attribute: false }) item!: Item;
  /** Set while this is the plan to implement. It resolves to the chat's id. */
  @property({ attribute: false }) prepare?: () => Promise<string>;
  private readonly action = new Action(this);
  private requestId = newRequestId();

  private implement(prepare: () => Promise<string>) {
    this.action.run(async () => {
      await send(await prepare(), { requestId: this.requestId, intent: "implement" });
      this.requestId = newRequestId();
    });
  }

  override render() {
    const { prepare } = this;
    const { text, status } = this.item;
    return html`<div class="card stack" role="group" aria-label="Plan">
      <div class="row muted small head">${icon(mdiMapOutline)}<span class="grow">Plan</span><cb-copy label="Copy plan" .text=${text}></cb-copy></div>
      <cb-markdown .text=${text}></cb-markdown>
      ${
        prepare && status === "completed"
          ? html`<div class="row wrap">
              <button class="primary" aria-disabled=${this.action.busy} @click=${() => this.implement(prepare)}>Implement this plan</button>
              <span class="muted small">or say what to change</span>
            </div>`
          : nothing
      }
      ${this.action.alert}
    </div>`;
  }

  static override styles = [base, css`.head { height: 32px; margin: -6px -8px -8px 0; }`];
}
