import { mdiChevronLeft } from "@mdi/js";
import { css, html, LitElement } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { pageHref } from "../state/route.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-files.ts";

/** A workspace's files, with no chat beside them. */
@customElement("cb-workspace")
export class WorkspaceView extends LitElement {
  @property() name = "";
  @state() private path = ".";

  private readonly open = (path: string) => {
    this.path = path;
  };

  override render() {
    return html`<a class="button quiet" href=${pageHref("workspaces")}>${icon(mdiChevronLeft)}All workspaces</a>
      <cb-files .workspace=${this.name} .path=${this.path} .open=${this.open}></cb-files>`;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; flex-direction: column; width: 100%; max-width: 60rem; min-height: 0; margin: 0 auto; }
      .button { align-self: start; gap: 2px; margin: 8px 0 0 8px; padding-left: 6px; }
    `,
  ];
}
