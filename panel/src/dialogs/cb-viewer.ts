import { mdiTrayArrowDown } from "@mdi/js";
import { css, html } from "lit";
import { customElement } from "lit/decorators.js";
import { Modal } from "../ui/modal.ts";
import { icon } from "../ui/styles.ts";

export const view = (url: string, name: string, heading: string) =>
  Object.assign(new Viewer(), { url, name, heading }).show();

/** One image, as large as the screen allows. */
@customElement("cb-viewer")
class Viewer extends Modal {
  heading = "";
  url = "";
  name = "";

  protected content() {
    return html`<img src=${this.url} alt=${this.heading} />
      <a class="button" href=${this.url} download=${this.name}>${icon(mdiTrayArrowDown)}Download</a>`;
  }

  static override styles = [
    ...Modal.styles,
    css`
      dialog { width: fit-content; min-width: 18rem; }
      h2 { contain: inline-size; }
      .body { align-items: center; padding: 4px 0 14px; }
      img { max-width: 100%; max-height: calc(100dvh - 180px); }
    `,
  ];
}
