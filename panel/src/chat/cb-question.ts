import { mdiHelpCircleOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { newRequestId } from "../data/api.ts";
import type { Answer, Question, Request } from "../data/schema";
import { Action } from "../ui/action.ts";
import { base, icon } from "../ui/styles.ts";
import { submitAnswer } from "./answer.ts";
import { deleteAnswerDraft, restoreAnswerDraft, saveAnswerDraft } from "./answer-drafts.ts";
import { askedBy, requestCard } from "./request.ts";

/** Codex's questions, each answered by a choice or in the user's own words. The card never takes focus. */
@customElement("cb-question")
export class QuestionView extends LitElement {
  @property({ attribute: false }) request!: Request;
  private readonly action = new Action(this);
  private attempt = newRequestId();

  override firstUpdated() {
    restoreAnswerDraft(this.request.id, this.renderRoot);
  }

  /** A checked option overrides the typed text. */
  private getAnswers(): Record<string, string> {
    const fieldsets = this.renderRoot.querySelectorAll("fieldset");
    const getAnswer = (index: number) =>
      fieldsets[index]?.querySelector<HTMLInputElement>(":checked, .own")?.value ?? "";
    return Object.fromEntries(this.request.questions?.map(({ id }, index) => [id, getAnswer(index)]) ?? []);
  }

  private handleInput({ target }: Event) {
    const control = target as HTMLInputElement;
    const checkedOption = control.closest("fieldset")?.querySelector<HTMLInputElement>(":checked");
    if (checkedOption && control.type !== "radio") checkedOption.checked = false;
    saveAnswerDraft(this.request.id, this.renderRoot);
    this.attempt = newRequestId();
    this.action.clear();
  }

  private async reply(reply: Answer) {
    await submitAnswer(this.request, { ...reply, requestId: `${this.attempt}-${reply.decision}` });
    deleteAnswerDraft(this.request.id);
  }

  private submit(event: Event) {
    event.preventDefault();
    const answers = this.getAnswers();
    this.action.run(async () => {
      if (Object.values(answers).some((text) => !text.trim()))
        throw new Error("Choose or type an answer to each question.");
      await this.reply({ decision: "accept", answers });
    });
  }

  override render() {
    const { title, questions = [], optional } = this.request;
    return html`<form class="card stack ${optional ? "optional" : ""}" aria-label=${title} @submit=${this.submit} @input=${this.handleInput}>
      <h2 class="row">
        <span class="row ${optional ? "muted" : "warn"}">${icon(mdiHelpCircleOutline)}</span><span class="grow">${title}</span>
        ${optional ? html`<span class="tag">Optional</span>` : nothing}
      </h2>
      ${askedBy(this.request)}
      <div class="subject stack">${questions.map((question) => this.question(question))}</div>
      ${this.action.alert}
      <div class="row">
        <button class="primary" aria-disabled=${this.action.busy}>Answer</button>
        <button type="button" aria-disabled=${this.action.busy} @click=${() => this.action.run(() => this.reply({ decision: "decline" }))}>
          Dismiss
        </button>
      </div>
    </form>`;
  }

  private question({ id, header, text, options, secret }: Question) {
    const hint = options.length ? "Or type your own answer" : "Your answer";
    return html`<fieldset class="small">
      <legend class="plain">${header ? html`<span class="muted">${header} · </span>` : nothing}${text}</legend>
      ${options.map(
        ({ label, description }) => html`<label class="option">
          <input type="radio" name="question-${id}" value=${label} />
          <span class="grow">${label} <span class="muted">${description}</span></span>
        </label>`,
      )}
      <input class="own" type=${secret ? "password" : "text"} autocomplete="off"
        aria-label=${hint} placeholder=${hint} />
    </fieldset>`;
  }

  static override styles = [
    base,
    requestCard,
    css`
      .card.optional { border-color: var(--line); }
      fieldset + fieldset { margin-top: 8px; }
      legend { margin-bottom: 4px; }
      .option { padding-block: 6px; }
      .option .muted { margin-left: 4px; }
      .own { width: 100%; margin-top: 4px; }
      fieldset:has(:checked) .own { color: var(--muted); }
    `,
  ];
}
