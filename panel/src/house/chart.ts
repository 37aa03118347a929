import { mdiFileTableOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Chart, ChartSeries, Item } from "../data/schema";
import { openPane } from "../state/pane.ts";
import { revealed } from "../text/format.ts";
import { base, icon } from "../ui/styles.ts";
import "./cb-plot.ts";

/** The chart of a tool call. */
export const view = (_chatId: string, { chart }: Item) => html`<cb-chart .chart=${chart}></cb-chart>`;

const periods: Record<string, string> = { "5minute": "5 minutes" };

/** Series share a plot only if they can share its axis. */
function plots(all: ChartSeries[]): ChartSeries[][] {
  const byAxis = new Map<string | number, ChartSeries[]>();
  for (const [i, series] of all.entries()) {
    const axis = series.states ? i : `${series.unit} ${series.bars}`;
    byAxis.set(axis, [...(byAxis.get(axis) ?? []), series]);
  }
  return [...byAxis.values()];
}

/** Names the periods that the chart covers only in part, such as "The last week is partial". */
function describePartialPeriods({ partial = [], period, series }: Chart): string {
  if (partial.length === 0) return "";
  if (partial.length > 1) return `The first and last ${period}s are partial`;
  const isLast = series.every(({ times }) => times.every((time) => time <= (partial[0]?.time ?? 0)));
  if (!isLast) return `The first ${period} is partial`;
  return series.some(({ times }) => times.length > 1) ? `The last ${period} is partial` : `The ${period} is partial`;
}

@customElement("cb-chart")
export class ChartCard extends LitElement {
  @property({ attribute: false }) chart!: Chart;

  override render() {
    const { title, series, period, zone, file } = this.chart;
    const elsewhere = zone !== Intl.DateTimeFormat().resolvedOptions().timeZone;
    const about = [
      period && `Per ${periods[period] ?? period}`,
      describePartialPeriods(this.chart),
      elsewhere && `${zone.replaceAll("_", " ")} time`,
    ];
    return html`<figure class="card stack" aria-label="Chart of ${title}">
      ${plots(series).map((shown) => html`<cb-plot .chart=${this.chart} .series=${shown}></cb-plot>`)}
      <div class="row wrap">
        <span class="grow muted about">${about.filter(Boolean).join(" · ")}</span>
        ${file ? html`<button class="quiet" @click=${() => openPane("files", file)}>${icon(mdiFileTableOutline)}<span class="clip">${revealed(file.split("/").at(-1) ?? "")}</span></button>` : nothing}
      </div>
    </figure>`;
  }

  static override styles = [
    base,
    css`
      figure { margin: 8px 0; }
      .card { padding-bottom: 8px; }
      .about { min-width: 8rem; font-size: 0.75rem; }
      button { max-width: 100%; }
    `,
  ];
}
