import { mdiDeleteOutline, mdiKeyOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { sendTest } from "../data/notices.ts";
import type { NoticeDestination } from "../data/schema";
import { Action } from "../ui/action.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import { base, icon, spinner } from "../ui/styles.ts";
import { channelKinds, confirmRemoval, editChannel } from "./channel-form.ts";
import { detail, kinds } from "./kinds.ts";

/** One place that notices can go to, with its test. */
@customElement("cb-destination")
export class DestinationRow extends LitElement {
  @property({ attribute: false }) destination!: NoticeDestination;
  @state() private sent = false;
  private readonly action = new Action(this);

  private test() {
    this.action.run(async () => {
      this.sent = false;
      await sendTest(this.destination.id);
      this.sent = true;
    });
  }

  private menu() {
    const { destination } = this;
    const kind = channelKinds.find((kind) => kind === destination.kind);
    if (!kind) return nothing;
    const replace = async () => {
      if (!(await editChannel(kind, destination.name))) return;
      this.sent = false;
      this.action.clear();
    };
    return actionsButton(destination.name, () => [
      { name: "replace", label: "Replace secrets", icon: mdiKeyOutline, run: replace },
      {
        name: "remove",
        label: "Remove",
        icon: mdiDeleteOutline,
        dangerous: true,
        run: () => confirmRemoval(destination),
      },
    ]);
  }

  override render() {
    const { destination, action } = this;
    return html`<div class="stack">
      <div class="row">
        <span class="row muted kind">${icon(kinds[destination.kind].icon)}</span>
        <div class="grow plain small"><h3>${destination.name}</h3><p class="muted note">${detail(destination)}</p><p class="good note" role="status">${this.sent ? "The test was sent." : ""}</p></div>
        <button aria-label="Send test to ${destination.name}" aria-disabled=${action.busy} @click=${this.test}>
          ${action.busy ? spinner : nothing}Send test
        </button>
        ${this.menu()}
      </div>
      ${action.alert}
    </div>`;
  }

  static override styles = [base, css`.kind { flex: none; margin-right: 4px; } .menu { margin-right: -8px; }`];
}
