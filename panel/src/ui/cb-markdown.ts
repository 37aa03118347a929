import DOMPurify, { type Config } from "dompurify";
import { css, html, LitElement, nothing } from "lit";
import { customElement, eventOptions, property, query } from "lit/decorators.js";
import { openPane } from "../state/pane.ts";
import { originalCode } from "../text/code.ts";
import { Markdown } from "../text/markdown.ts";
import { Copy } from "./cb-copy.ts";
import { morph } from "./morph.ts";
import { painted } from "./painted.ts";
import { prose } from "./prose.ts";
import { base } from "./styles.ts";

/** Text past this many characters is shown plain. */
const markdownLimit = 200_000;

const markdown = new Markdown();

/** The one place where a model's text becomes HTML. While text is appended, only its last block is drawn again. */
@customElement("cb-markdown")
export class MarkdownView extends LitElement {
  @property({ attribute: false }) text = "";
  /** Follows a link to a file in the workspace. */
  @property({ attribute: false }) openFile = (path: string) => openPane("files", path);
  @query(".prose") private container!: HTMLElement;
  @query(".rest") private rest!: HTMLElement | null;

  /** The start of the source that is drawn for good, and how many nodes it made. */
  private settled = { source: "", nodes: 0 };
  private hasDefinitions = false;

  /** Gives a Copy button its code just before it acts. */
  @eventOptions({ capture: true })
  private pressed(event: MouseEvent) {
    const { target } = event;
    if (!(target instanceof Copy)) return this.follow(event);
    const blocks = [...this.container.querySelectorAll("pre")];
    const index = blocks.findIndex((pre) => pre.parentElement?.contains(target));
    const shown = blocks.map((pre) => pre.textContent);
    target.text = originalCode(this.text, shown)[index] ?? "";
  }

  private follow(event: MouseEvent | KeyboardEvent) {
    const link = (event.target as Element).closest<HTMLElement>("a.file");
    if (link && (!("key" in event) || event.key === "Enter")) this.openFile(link.title);
  }

  override render() {
    return html`<div class="prose" @click=${this.pressed} @keydown=${this.follow}></div>${this.text.length > markdownLimit ? html`<p class="rest plain"></p>` : nothing}`;
  }

  override updated() {
    this.draw(this.text.slice(0, markdownLimit).replace(/\r\n?/g, "\n"));
    if (this.rest) morph(this.rest, [new Text(this.text.slice(markdownLimit))]);
  }

  private draw(source: string) {
    if (this.hasDefinitions || !source.startsWith(this.settled.source)) this.settled = { source: "", nodes: 0 };
    const from = this.settled.source.length;
    const { settled, length, live, defines } = markdown.render(source.slice(from));
    if (defines && !this.hasDefinitions) {
      this.hasDefinitions = true;
      this.draw(source);
      return;
    }
    const nodes = sanitised(settled);
    morph(this.container, [...nodes, ...sanitised(live)], this.settled.nodes);
    this.settled = { source: source.slice(0, from + length), nodes: this.settled.nodes + nodes.length };
    if (!markdown.highlight && (settled + live).includes("<pre")) this.loadHighlighter();
  }

  private async loadHighlighter() {
    // If the file cannot be fetched, code stays plain.
    markdown.highlight = (await import("../text/highlight.ts").catch(() => undefined))?.highlight;
    if (!markdown.highlight) return;
    await painted();
    this.settled = { source: "", nodes: 0 };
    this.requestUpdate();
  }

  static override styles = [
    base,
    prose,
    css`.prose a.file { color: var(--accent); text-decoration: underline; cursor: pointer; }`,
  ];
}

const allowed = {
  ALLOWED_TAGS:
    "p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code span strong em del a table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "title", "class", "align", "start"],
  ADD_URI_SAFE_ATTR: ["align", "start"],
  // A relative link would point into Home Assistant, with the user's rights.
  ALLOWED_URI_REGEXP: /^(https?:\/\/|mailto:)/i,
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
} satisfies Config;
// Otherwise each call would work the lists out anew.
DOMPurify.setConfig(allowed);

function sanitised(unsafe: string): Element[] {
  if (!unsafe) return [];
  const fragment = DOMPurify.sanitize(unsafe, allowed);
  if (!fragment) return [];
  for (const link of fragment.querySelectorAll<HTMLAnchorElement>("a[href]")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const link of fragment.querySelectorAll("a.file")) Object.assign(link, { role: "link", tabIndex: 0 });
  for (const table of fragment.querySelectorAll("table")) table.tabIndex = 0;
  for (const pre of fragment.querySelectorAll("pre")) frame(pre);
  return [...fragment.children];
}

/** Puts a code block under a caption with its language and a Copy button. */
function frame(pre: HTMLElement) {
  const create = (name: string) => pre.ownerDocument.createElement(name);
  const [figure, caption, copy] = [create("figure"), create("figcaption"), create("cb-copy")];
  copy.setAttribute("label", "Copy code");
  caption.append(pre.title || "text", copy);
  pre.removeAttribute("title");
  pre.tabIndex = 0;
  pre.replaceWith(figure);
  figure.append(caption, pre);
}
