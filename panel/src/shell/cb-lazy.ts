import { html, LitElement } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Store } from "../state/store.ts";
import { loading } from "../ui/styles.ts";
import "../ui/cb-alert.ts";
import type { Page, View } from "./pages.ts";

/** Fetches a page's code, then draws the page whenever the store changes. Its page never changes. */
@customElement("cb-lazy")
export class Lazy extends LitElement {
  @property({ attribute: false }) page!: Page;
  @property({ attribute: false }) store!: Store;
  @property() place = "";
  @state() private view?: View;

  override createRenderRoot() {
    return this;
  }

  override firstUpdated() {
    this.store.subscribe(this);
    const failed = () => html`<cb-alert>This page could not be loaded. Reload to try again.</cb-alert>`;
    this.page.load().then(
      ({ view }) => Object.assign(this, { view }),
      () => Object.assign(this, { view: failed }),
    );
  }

  override render() {
    return this.view ? this.view(this.store, this.place) : loading;
  }
}
