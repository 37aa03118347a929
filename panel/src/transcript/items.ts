// Which element shows which kind of item.
import { css, html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";
import { imageUrl } from "../data/api.ts";
import type { Item } from "../data/schema";
import "../ui/cb-images.ts";
import "../ui/cb-markdown.ts";
import "./cb-checklist.ts";
import "./cb-plan.ts";
import "./cb-prompt.ts";
import "./cb-step.ts";
import "./cb-turn-end.ts";

interface Surroundings {
  chatId: string;
  /** For the end of a turn, its last answer. */
  answer: string;
  /** Set while the chat may go on from this item. It resolves to the chat's id. */
  prepare?: () => Promise<string>;
  /** Set while the item's turn may be tried again. */
  retry?: (requestId: string) => Promise<unknown>;
}

type Part = () => Promise<{ view(chatId: string, item: Item): unknown }>;
const changedFiles: Part = () => import("../undo/item.ts");
const chart: Part = () => import("../house/chart.ts");

/** Draws the rarer items with code that is fetched on first use. */
const lazily = (load: Part, chatId: string, item: Item) =>
  guard([item], () => until(load().then(({ view }) => view(chatId, item))));

function captures(chatId: string, { images = [], title }: Item) {
  const pictures = images.filter((id) => !id.endsWith(".pdf"));
  return html`
    ${pictures.length ? html`<cb-images class="generated" .chatId=${chatId} .images=${pictures} .description=${title}></cb-images>` : nothing}
    ${images.map((id) => (pictures.includes(id) ? nothing : html`<a class="button generated" href=${imageUrl(chatId, id)} download="page.pdf">Download the PDF</a>`))}
  `;
}

export function itemView(item: Item, { chatId, answer, prepare, retry }: Surroundings) {
  const { kind, text, images } = item;
  if (kind === "image" && images?.length) {
    const description = text.slice(0, 300) || "Generated image";
    return html`<cb-images class="generated" .chatId=${chatId} .images=${images} .description=${description}></cb-images>`;
  }
  switch (kind) {
    case "user":
      return html`<cb-prompt class="user" .chatId=${chatId} .item=${item} .prepare=${prepare}></cb-prompt>`;
    case "answer":
      return html`<cb-markdown class="answer" .text=${text}></cb-markdown>`;
    case "plan":
      return html`<cb-plan .item=${item} .prepare=${prepare}></cb-plan>`;
    case "checklist":
      return html`<cb-checklist .item=${item}></cb-checklist>`;
    case "question":
      return html`<cb-markdown class="question small" .text=${text}></cb-markdown>`;
    case "changes":
      return lazily(changedFiles, chatId, item);
    case "tool":
      return html`<cb-step .chatId=${chatId} .item=${item}></cb-step>${item.chart ? lazily(chart, chatId, item) : nothing}${captures(chatId, item)}`;
    case "notice":
      return html`<p class="notice muted small plain">${text}</p>`;
    case "end":
      return html`<cb-turn-end .chatId=${chatId} .item=${item} .answer=${answer} .canFork=${Boolean(prepare)} .retry=${retry}></cb-turn-end>`;
    default:
      return html`<cb-step .chatId=${chatId} .item=${item}></cb-step>`;
  }
}

export const itemStyles = css`
  .user { margin: 18px 0 12px; }
  .answer { margin: 6px 0; }
  .question, .generated, cb-plan, cb-checklist { margin: 8px 0; }
  .question { padding: 10px 14px; border-radius: 16px; background: var(--tint); }
  .generated { --height: min(320px, 58vw); }
  .notice { margin: 8px 0; padding-inline-start: 12px; border-inline-start: 3px solid var(--line); }
`;
