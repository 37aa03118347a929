import { mdiConnection, mdiOpenInNew } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { newRequestId } from "../data/api.ts";
import type { Answer, Request } from "../data/schema";
import { revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { base, icon } from "../ui/styles.ts";
import { submitAnswer } from "./answer.ts";
import { deleteAnswerDraft, restoreAnswerDraft, saveAnswerDraft } from "./answer-drafts.ts";
import { entered, fieldStyles, fieldView } from "./field.ts";
import { notesOf, requestCard } from "./request.ts";

/**
 * A server's form or link. Its heading, frame and buttons are ours and unlike an approval's,
 * and the server's words stand apart as a quotation, so that it cannot pass for one.
 */
@customElement("cb-server-form")
export class ServerForm extends LitElement {
  @property({ attribute: false }) request!: Request;
  private readonly action = new Action(this);
  private attempt = newRequestId();

  override firstUpdated() {
    restoreAnswerDraft(this.request.id, this.renderRoot);
  }

  private edited() {
    saveAnswerDraft(this.request.id, this.renderRoot);
    this.attempt = newRequestId();
    this.action.clear();
  }

  private async reply({ decision, content }: Answer) {
    await submitAnswer(this.request, { decision, content, requestId: `${this.attempt}-${decision}` });
    deleteAnswerDraft(this.request.id);
  }

  private submit(event: Event) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    this.action.run(() => {
      const values = this.request.fields?.map((field, index) => [field.name, entered(field, form.getAll(`${index}`))]);
      return this.reply({ decision: "accept", content: Object.fromEntries(values ?? []) });
    });
  }

  override render() {
    const { kind, server, message, fields = [], url, offers } = this.request;
    const wish = kind === "link" ? "asks you to open a page" : "asks for details";
    return html`<form class="card stack" aria-labelledby="title" @submit=${this.submit} @input=${this.edited}>
      <h2 id="title" class="row">
        <span class="row accent">${icon(mdiConnection)}</span><span>The server <code>${server}</code> ${wish}</span>
      </h2>
      <div class="subject stack" tabindex="0">
        ${notesOf(this.request)}
        ${message ? html`<blockquote class="small plain">${revealed(message)}</blockquote>` : nothing}
        ${url ? destination(url) : nothing}
        ${fields.map(fieldView)}
      </div>
      ${this.action.alert}
      <div class="row wrap">
        ${offers.includes("accept") ? this.acceptButton() : nothing}
        <button type="button" aria-disabled=${this.action.busy} @click=${() => this.action.run(() => this.reply({ decision: "decline" }))}>
          Decline
        </button>
      </div>
    </form>`;
  }

  private acceptButton() {
    const { url, server } = this.request;
    if (!url)
      return html`<button class="primary" aria-disabled=${this.action.busy}><span class="clip">Send to ${server}</span></button>`;
    return html`<a class="button primary" href=${url} target="_blank" rel="noopener noreferrer"
      @click=${() => this.action.run(() => this.reply({ decision: "accept" }))}>Open the page${icon(mdiOpenInNew)}</a>`;
  }

  static override styles = [
    base,
    requestCard,
    fieldStyles,
    css`
      .card { border-color: color-mix(in srgb, var(--accent) 55%, var(--line)); }
      .subject { gap: 10px; max-height: max(44dvh, 100dvh - 440px); }
      h2 code { font-size: inherit; }
      blockquote { margin: 0; padding-inline-start: 12px; border-inline-start: 3px solid var(--line); }
      .primary { max-width: 100%; }
    `,
  ];
}

/** The browser's own reading of the address, in which a look-alike host shows as punycode. */
function destination(url: string) {
  const link = Object.assign(document.createElement("a"), { href: url });
  return html`<p class="small plain">It leads to <strong>${link.host}</strong><br /><code class="muted">${link.href}</code></p>`;
}
