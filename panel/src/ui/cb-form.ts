import { css, html, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { newRequestId } from "../data/api.ts";
import { Action } from "./action.ts";
import { isSubmitKey } from "./keys.ts";
import { Modal } from "./modal.ts";

export interface Form {
  heading: string;
  /** Text and named fields. */
  body: unknown;
  /** What the button says. With none, there is only something to read. */
  verb?: string;
  dangerous?: boolean;
  /** The id stays the same until a field changes. On a failure the form stays open. */
  submit?(field: (name: string) => string, requestId: string): Promise<unknown>;
}

/** Asks in a dialog, and reports whether it was submitted. */
export async function ask(form: Form): Promise<boolean> {
  const view = Object.assign(new FormView(), { form });
  await view.show();
  return view.submitted;
}

@customElement("cb-form")
class FormView extends Modal {
  form!: Form;
  submitted = false;
  private readonly action = new Action(this);
  private requestId = newRequestId();

  protected get heading() {
    return this.form.heading;
  }

  private edited() {
    this.light = false;
    this.requestId = newRequestId();
  }

  private keydown(event: KeyboardEvent) {
    if (!(event.target instanceof HTMLTextAreaElement) || !isSubmitKey(event)) return;
    event.preventDefault();
    event.target.form?.requestSubmit();
  }

  private submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    this.action.run(async () => {
      await this.form.submit?.((name) => String(fields.get(name) ?? ""), this.requestId);
      this.submitted = true;
      this.close();
    });
  }

  protected content() {
    const { body, verb, dangerous } = this.form;
    return html`<form class="stack small" @submit=${this.submit} @input=${this.edited} @keydown=${this.keydown}>
      ${body}${verb ? this.footer(verb, this.action, undefined, dangerous ? "dangerous" : "") : nothing}
    </form>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      button.primary.dangerous { background: var(--bad); color: var(--card); }
    `,
  ];
}
