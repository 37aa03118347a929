import { css, html, LitElement } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { Action } from "./action.ts";
import { base } from "./styles.ts";

/** The edge of a paged list. It loads pages while it is in view, or when pressed. */
@customElement("cb-more")
export class More extends LitElement {
  @property({ attribute: false }) load!: () => Promise<void>;
  /** The side on which the list lies, if loading should begin a screen or so before the edge is reached. */
  @property({ reflect: true }) early?: "above" | "below";
  @query(".reach") private reach!: HTMLElement;
  private readonly action = new Action(this);
  private readonly observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && this.more());

  override firstUpdated() {
    this.observer.observe(this.reach);
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.observer.disconnect();
  }

  private async more() {
    if (this.action.busy) return;
    await this.action.run(this.load);
    if (this.action.error || !this.isConnected) return;
    this.observer.disconnect();
    this.observer.observe(this.reach);
  }

  override render() {
    return html`<div class="reach"></div>
      <button class="quiet" aria-disabled=${this.action.busy} @click=${this.more}><slot></slot></button>
      ${this.action.alert}`;
  }

  static override styles = [
    base,
    css`
      :host { position: relative; padding: 8px 0; text-align: center; overflow-anchor: none; }
      .reach { position: absolute; inset: 0; pointer-events: none; }
      :host([early="below"]) .reach { bottom: -800px; }
      :host([early="above"]) .reach { top: -800px; }
    `,
  ];
}
