import { LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { duration } from "../text/format.ts";

/** The time since a moment, counting. */
@customElement("cb-elapsed")
export class Elapsed extends LitElement {
  @property() since = "";
  private timer = 0;

  override connectedCallback() {
    super.connectedCallback();
    this.timer = window.setInterval(() => this.requestUpdate(), 1000);
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    clearInterval(this.timer);
  }

  override render() {
    return duration(Date.now() - Date.parse(this.since));
  }
}
