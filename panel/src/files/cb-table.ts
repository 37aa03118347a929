import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { Saved } from "../data/saved.ts";
import { alertOf } from "../ui/action.ts";
import "../ui/cb-alert.ts";
import "../ui/cb-more.ts";
import { base } from "../ui/styles.ts";
import { noSeparator, readTable } from "./csv.ts";
import { previewOptionStyles } from "./styles.ts";

const rowsAtOnce = 200;
const maxColumns = 200;
const separatorNames = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  "|": "Vertical bar",
  [noSeparator]: "None (one column)",
};
const chosenSeparators = new Saved<string>("csv-separator", 365);

/** Shows CSV as a table, a few screens at a time. */
@customElement("cb-table")
export class TableView extends LitElement {
  @property({ attribute: false }) text = "";
  /** The key under which this browser remembers a chosen separator. */
  @property() fileKey = "";
  @state() private shown = rowsAtOnce;
  private table = readTable("");

  override willUpdate(changed: PropertyValues<this>) {
    if (changed.has("text")) this.table = readTable(this.text, chosenSeparators.get(this.fileKey));
  }

  private selectSeparator({ target }: Event) {
    const separator = (target as HTMLSelectElement).value;
    chosenSeparators.set(this.fileKey, separator);
    this.table = readTable(this.text, separator);
    this.requestUpdate();
  }

  private readonly more = async () => {
    this.shown += rowsAtOnce;
    await this.updateComplete;
  };

  override render() {
    const { titles, rows, separator, flaw } = this.table;
    const options = Object.entries({
      ...separatorNames,
      ...(separator in separatorNames ? {} : { [separator]: `“${separator}”` }),
    });
    const [head = [], ...body] = rows.slice(0, this.shown).map((row) => row.slice(0, maxColumns));
    const cut = rows.some(({ length }) => length > maxColumns);
    return html`
      <div class="row options small">
        <label class="row">Separator<select @change=${this.selectSeparator}>
          ${options.map(([value, name]) => html`<option value=${value} .selected=${value === separator}>${name}</option>`)}
        </select></label>
      </div>
      ${alertOf(flaw)}
      ${cut ? html`<cb-alert>Only the first ${maxColumns} columns are shown.</cb-alert>` : nothing}
      <div class="sheet" role="group" aria-label="Preview" tabindex="0">
        <table>
          ${titles.length ? html`<caption>${titles.join("\n")}</caption>` : nothing}
          <thead><tr>${head.map((cell) => (cell ? html`<th>${cell}</th>` : html`<td></td>`))}</tr></thead>
          <tbody>${body.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
        </table>
        ${rows.length > this.shown ? html`<cb-more early="above" .load=${this.more}>Show more of ${rows.length.toLocaleString()} rows</cb-more>` : nothing}
      </div>
    `;
  }

  static override styles = [
    base,
    previewOptionStyles,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      cb-alert { margin: 10px 16px; }
      cb-more { position: sticky; left: 0; }
      .sheet { flex: 1; overflow: auto; outline-offset: -2px; }
      table { width: max-content; min-width: 100%; border-spacing: 0; font-size: 0.875rem; font-variant-numeric: tabular-nums; }
      caption { padding: 10px 20px; text-align: start; white-space: pre-wrap; overflow-wrap: anywhere; }
      th, td {
        max-width: 24rem; padding: 6px 12px; border-bottom: 1px solid var(--line);
        text-align: start; vertical-align: top; white-space: pre-wrap; overflow-wrap: anywhere;
      }
      tr > :first-child { padding-left: 20px; }
      thead tr > * { position: sticky; top: 0; background: var(--page); font-weight: 600; }
    `,
  ];
}
