import { mdiApplicationOutline, mdiHandBackRightOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { imageUrl, newRequestId } from "../data/api.ts";
import type { Decision, Request } from "../data/schema";
import { revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import "../ui/cb-diff.ts";
import { base, icon } from "../ui/styles.ts";
import { submitAnswer } from "./answer.ts";
import { askedBy, notesOf, requestCard } from "./request.ts";

const labels: Record<Decision, string> = {
  accept: "Allow",
  acceptForTurn: "Allow all this turn",
  acceptForChat: "Allow in this chat",
  acceptAlways: "Always allow",
  decline: "Decline",
};

/** One request for approval. It never takes focus, so a key meant for the composer cannot answer it. */
@customElement("cb-approval")
export class Approval extends LitElement {
  @property({ attribute: false }) request!: Request;
  private readonly action = new Action(this);
  /** With the decision, this makes an id under which the same answer can be repeated after a failure. */
  private readonly attempt = newRequestId();

  private button(decision: Decision) {
    const once = decision === "accept" && this.request.offers.includes("acceptForChat");
    const session = decision === "acceptForChat" && this.request.relayed;
    const [label, look] = [
      once ? "Allow once" : session ? "Allow for this session" : labels[decision],
      decision === "accept" ? "primary" : "",
    ];
    const decide = () =>
      this.action.run(() => submitAnswer(this.request, { requestId: `${this.attempt}-${decision}`, decision }));
    return html`<button class=${look} aria-disabled=${this.action.busy} @click=${decide}>${label}</button>`;
  }

  override render() {
    const { title, reason, command, cwd, diff, server, tool, offers, app, relayed, arguments: given } = this.request;
    // The title says all about a home tool or an app.
    const named = server && !app && (relayed || server !== "home");
    return html`<div class="card stack" role="group" aria-labelledby="title">
      <h2 id="title" class="row"><span class="row warn">${app?.icon ? html`<img class="icon" alt="" src=${imageUrl("", app.icon)} />` : icon(app ? mdiApplicationOutline : mdiHandBackRightOutline)}</span>${revealed(title)}</h2>
      ${askedBy(this.request)}
      ${named ? html`<p class="by muted small plain">Server <code>${server}</code>${tool ? html`, tool <code>${revealed(tool)}</code>` : nothing}</p>` : nothing}
      <div class="subject stack" tabindex="0">
        ${notesOf(this.request)}
        ${app?.warning ? html`<p class="warn small plain">${revealed(app.warning)}</p>` : nothing}
        ${given ? html`<pre class="plain">${given === "{}" ? "No arguments" : revealed(given)}</pre>` : nothing}
        ${command ? html`<pre class="plain">${revealed(command)}</pre>` : nothing}
        ${diff ? html`<cb-diff .diff=${diff}></cb-diff>` : nothing}
        ${cwd && cwd !== "." ? html`<p class="muted small">In <code class="plain">${revealed(cwd)}</code></p>` : nothing}
        ${reason ? html`<p class="muted small plain">${reason}</p>` : nothing}
      </div>
      ${this.action.error ? html`<cb-alert>Your answer was not confirmed. ${this.action.error}</cb-alert>` : nothing}
      <div class="row wrap">${offers.map((decision) => this.button(decision))}</div>
    </div>`;
  }

  static override styles = [
    base,
    requestCard,
    css`
      pre { padding: 10px 12px; border-radius: 10px; background: var(--tint); }
      @media (max-width: 480px) { .wrap { gap: 6px; } button { flex: auto; padding: 0 10px; } }
    `,
  ];
}
