// Only pdf.js's drawing is used. Its scripting, forms and links are parts that are never loaded.
import { css, html, LitElement, type PropertyValues } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import * as pdfjs from "pdfjs-dist/legacy/build/pdf.mjs";
import { reason } from "../ui/action.ts";
import { base, spinner } from "../ui/styles.ts";

const maxMiB = 8;
const maxPages = 1000;
const maxPixels = 8_000_000;

/** Where scripts/build.ts puts what pdf.js fetches by name. */
const kit = new URL(`pdfjs-${pdfjs.version}/`, import.meta.url).href;
pdfjs.GlobalWorkerOptions.workerSrc = `${kit}pdf.worker.min.mjs`;

/** Draws the pages that are in or near view, and forgets the others. */
@customElement("cb-pdf")
export class PdfView extends LitElement {
  @property() url = "";
  @property({ type: Number }) bytes = 0;
  /** Changes when the file does. */
  @property() stamp = "";
  @property({ attribute: false }) fail!: (why: string) => void;
  @state() private pages: HTMLElement[] = [];
  @query(".pages") private scroller!: HTMLElement;
  private loading?: pdfjs.PDFDocumentLoadingTask;
  private observer?: IntersectionObserver;

  override updated(changed: PropertyValues<this>) {
    const { stamp } = this;
    if (changed.has("stamp"))
      this.load().catch((error) => this.isConnected && stamp === this.stamp && this.fail(explain(error)));
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.release();
  }

  private release() {
    this.observer?.disconnect();
    this.loading?.destroy();
  }

  private async load() {
    this.release();
    if (this.bytes > maxMiB << 20) throw new Error(`A PDF is shown up to ${maxMiB} MiB.`);
    this.loading = pdfjs.getDocument({
      url: new URL(this.url, location.href).href,
      disableRange: true,
      useWasm: false, // the content security policy allows none
      wasmUrl: kit,
      cMapUrl: kit,
      maxImageSize: 64_000_000,
      verbosity: pdfjs.VerbosityLevel.ERRORS,
    });
    const pdf = await this.loading.promise;
    if (pdf.numPages > maxPages) throw new Error(`A PDF is shown up to ${maxPages.toLocaleString("en")} pages.`);
    const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
    const observer = new IntersectionObserver(
      (changes) => {
        for (const { target, isIntersecting } of changes) {
          const sheet = target as HTMLElement;
          sheet.replaceChildren();
          if (isIntersecting) draw(pdf, this.pages.indexOf(sheet) + 1, sheet);
        }
      },
      { root: this.scroller, rootMargin: "100% 0px" },
    );
    this.observer = observer;
    this.pages = Array.from({ length: pdf.numPages }, (_, index) => {
      const sheet = Object.assign(document.createElement("div"), { role: "group" });
      sheet.ariaLabel = `Page ${index + 1} of ${pdf.numPages}`;
      sheet.style.aspectRatio = `${width} / ${height}`;
      observer.observe(sheet);
      return sheet;
    });
  }

  override render() {
    return html`<div class="pages" role="group" aria-label="Preview" tabindex="0">${this.pages.length ? this.pages : spinner}</div>`;
  }

  static override styles = [
    base,
    css`
      :host { flex: 1; min-height: 0; }
      .pages { height: 100%; padding: 12px; overflow-y: scroll; background: var(--page); outline-offset: -2px; }
      .pages > div { max-width: 60rem; margin: 0 auto 12px; background: #fff; color: #1b1e22; box-shadow: var(--shadow); }
      .spinner { display: block; margin: 48px auto; }
      canvas { display: block; width: 100%; }
    `,
  ];
}

async function draw(pdf: pdfjs.PDFDocumentProxy, number: number, sheet: HTMLElement) {
  const canvas = sheet.appendChild(document.createElement("canvas"));
  try {
    const page = await pdf.getPage(number);
    if (!canvas.isConnected) return;
    const { width, height } = page.getViewport({ scale: 1 });
    const scale = Math.min((sheet.clientWidth * devicePixelRatio) / width, Math.sqrt(maxPixels / width / height));
    const viewport = page.getViewport({ scale });
    sheet.style.aspectRatio = `${width} / ${height}`;
    Object.assign(canvas, { width: viewport.width, height: viewport.height });
    await page.render({ canvas, viewport }).promise;
    // A canvas's content is what a screen reader gets.
    canvas.textContent = (await page.getTextContent()).items.map((item) => ("str" in item ? item.str : "")).join(" ");
    page.cleanup();
  } catch {
    canvas.replaceWith(`Page ${number} cannot be drawn.`);
  }
}

function explain(error: unknown): string {
  if (error instanceof pdfjs.InvalidPDFException) return "This file is damaged, or is not a PDF.";
  return (error as Error).name === "PasswordException" ? "This PDF needs a password." : reason(error);
}
