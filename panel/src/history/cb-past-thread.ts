import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { continueThread, readThread } from "../data/history.ts";
import type { Item, ThreadPage } from "../data/schema";
import { chatHref, go, pageHref } from "../state/route.ts";
import { itemStyles, itemView } from "../transcript/items.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { backLink, pageFrame, pageStyles } from "../ui/page.ts";
import { spinner } from "../ui/styles.ts";

/** One of the user's own threads, to be read and continued. */
@customElement("cb-past-thread")
export class PastThreadView extends LitElement {
  @property() thread = "";
  /** Its items are those of all pages read so far. */
  @state() private page?: ThreadPage;
  private readonly action = new Action(this);

  override firstUpdated() {
    this.earlier();
  }

  private earlier() {
    this.action.run(async () => {
      const page = await readThread(this.thread, this.page?.before);
      this.page = { ...page, items: [...page.items, ...(this.page?.items ?? [])] };
    });
  }

  private carryOn() {
    const warning = this.page?.confirm;
    const submit = async () => go(chatHref((await continueThread(this.thread, Boolean(warning))).id));
    if (!warning) return this.action.run(submit);
    return ask({ heading: "Continue as a copy?", body: html`<p class="plain">${warning}</p>`, verb: "Import", submit });
  }

  override render() {
    const { page, action } = this;
    return pageFrame(
      "Thread",
      html`
      <div class="row top">
        ${backLink(pageHref("history"), "All threads")}
        <div class="grow"><h2 class="clip">${page?.thread.title ?? "Thread"}</h2><p class="muted small clip">${page?.thread.folder}</p></div>
        ${page ? html`<button class="primary" aria-disabled=${action.busy} @click=${this.carryOn}>Continue</button>` : nothing}
      </div>
      ${action.alert}
      ${action.busy ? html`<p class="row muted small" role="status">${spinner}Reading the thread…</p>` : nothing}
      ${page?.before ? html`<button class="quiet more" aria-disabled=${action.busy} @click=${this.earlier}>Earlier turns</button>` : nothing}
      <div class="items">${page?.items.map(shown)}</div>
    `,
    );
  }

  static override styles = [
    pageStyles,
    itemStyles,
    css`
      .top { position: sticky; top: 0; z-index: 1; padding: 6px 0; background: var(--card); }
      .said { width: fit-content; max-width: 85%; margin: 18px 0 12px auto; padding: 9px 16px; border-radius: 20px; background: var(--tint-strong); }
    `,
  ];
}

/** A message and a turn's end come without the actions that need a chat. */
function shown(item: Item) {
  const { kind, status, text } = item;
  if (kind === "user") return html`<p class="said plain" dir="auto">${text}</p>`;
  if (kind !== "end") return itemView(item, { chatId: "", answer: "" });
  return status === "completed" ? nothing : html`<p class="notice muted small plain">${text || "Stopped."}</p>`;
}
