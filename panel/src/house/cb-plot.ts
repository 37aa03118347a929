import { css, html, LitElement } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import uPlot from "uplot";
import type { Chart, ChartSeries } from "../data/schema";
import { revealed } from "../text/format.ts";
import { base } from "../ui/styles.ts";

/** Each can be told from the others on light and on dark. */
const colours = ["#2b8cd6", "#e08a1e", "#2fa36b", "#d6567a", "#8b6fd8", "#1fa9b5", "#a3823f", "#7f8b99"];
const seconds: Record<string, number> = { "5minute": 300, hour: 3600, day: 86_400, week: 604_800, month: 2_630_000 };
const day = 86_400;
/** The alpha channel of a bar that covers only part of its period. */
const partialAlpha = "66";

const number = new Intl.NumberFormat(undefined, { maximumFractionDigits: 3 }).format;

/** Some of a chart's series on one pair of axes. The legend gives the values under the pointer, or at the arrow keys. */
@customElement("cb-plot")
export class Plot extends LitElement {
  @property({ attribute: false }) chart!: Chart;
  @property({ attribute: false }) series: ChartSeries[] = [];
  @state() private index?: number;
  @query(".plot") private box!: HTMLElement;
  private plot?: uPlot;
  /** A reading can wrap the legend, and drawing again for that new height would drop the reading. */
  private readonly resizes = new ResizeObserver(() => this.plot?.width === this.box?.clientWidth || this.draw());

  override connectedCallback() {
    super.connectedCallback();
    this.resizes.observe(this);
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.resizes.disconnect();
    this.plot?.destroy();
    this.plot = undefined;
  }

  private get step() {
    return seconds[this.chart.period ?? ""] ?? 0;
  }

  private colour(series: ChartSeries) {
    return colours[this.chart.series.indexOf(series) % colours.length];
  }

  private time(at: number, parts: Intl.DateTimeFormatOptions) {
    return new Date(at * 1000).toLocaleString(undefined, { timeZone: this.chart.zone, ...parts });
  }

  private findPartialPeriod(at: number) {
    return this.chart.partial?.find(({ time }) => time === at);
  }

  /** Formats the time of the point at `at`, or for a partial period, the part that its value covers. */
  private formatPointTime(at: number) {
    const partial = this.findPartialPeriod(at);
    if (!partial) return this.time(at, { dateStyle: "medium", timeStyle: this.step < day ? "short" : undefined });
    const isWholeDays = [partial.start, partial.end].every(
      (bound) => this.time(bound, { timeStyle: "short" }) === midnightText,
    );
    const format = new Intl.DateTimeFormat(undefined, {
      timeZone: this.chart.zone,
      dateStyle: "medium",
      timeStyle: isWholeDays ? undefined : "short",
    });
    // A range of dates includes its last day, and partial.end is the midnight after it.
    return `Partial: ${format.formatRange(partial.start * 1000, partial.end * 1000 - (isWholeDays ? 1 : 0))}`;
  }

  private draw() {
    if (!this.box?.clientWidth) return;
    const { color, fontFamily } = getComputedStyle(this.box);
    const grid = { stroke: "rgb(128 128 128 / 18%)", width: 1 };
    const axis = { stroke: color, font: `12px ${fontFamily}`, ticks: { show: false }, grid };
    const { states, bars } = this.series[0] ?? {};
    const times = this.chart.series.flatMap(({ times }) => [times[0] ?? 0, times.at(-1) ?? 0]);
    const [first, last] = [Math.min(...times) - this.step / 2, Math.max(...times) + this.step / 2];
    const levels: uPlot.Axis = { splits: () => states?.map((_, i) => i) ?? [], values: () => states ?? [] };
    this.plot?.destroy();
    this.plot = new uPlot(
      {
        width: this.box.clientWidth,
        height: this.box.clientHeight,
        padding: [8, 20, 0, 0],
        tzDate: (at) => uPlot.tzDate(new Date(at * 1000), this.chart.zone),
        legend: { show: false },
        cursor: { y: false, points: { show: false }, drag: { x: false } },
        scales: {
          x: { range: [first, last] },
          y: {
            range: (_, low, high) =>
              states
                ? [-0.2, states.length - 0.8]
                : uPlot.rangeNum(bars ? Math.min(low, 0) : low, bars ? Math.max(high, 0) : high, 0.1, true),
          },
        },
        axes: [
          { ...axis, ...this.timeAxis(last - first), size: 28, grid: { show: false } },
          { ...axis, size: this.gutter(), ...(states ? levels : { values: (_, splits) => splits.map(number) }) },
        ],
        series: [{}, ...this.series.map((series, i) => this.look(series, i))],
        hooks: { setCursor: [({ cursor }) => Object.assign(this, { index: cursor.idx ?? undefined })] },
      },
      uPlot.join(this.series.map(({ times, values }) => [times, values])),
      this.box,
    );
  }

  /** The room for the labels of the value axis, the same in each plot so that their times line up. */
  private gutter() {
    const labels = this.chart.series.flatMap(
      ({ states, values }) => states ?? number(Math.round(Math.max(...values.map(Math.abs)))),
    );
    return Math.min(120, 16 + 7 * Math.max(4, ...labels.map((label) => label.length)));
  }

  private timeAxis(span: number): uPlot.Axis {
    const date = { month: "short", day: "numeric" } as const;
    const label = (at: number, gap: number) => {
      if (span > 300 * day) return this.time(at, { month: "short", year: "2-digit" });
      const midnight = this.time(at, { timeStyle: "short" }) === midnightText;
      return this.time(at, gap >= day || midnight ? date : { timeStyle: "short" });
    };
    const ofPeriods: uPlot.Axis["splits"] = ({ data: [times], width }) =>
      Array.from(times).filter((_, i) => i % Math.ceil((times.length * 64) / (width - 60)) === 0);
    return {
      space: 72,
      values: (_plot, splits, _axis, _space, gap) => splits.map((at) => label(at, Math.max(gap, this.step))),
      ...(this.step >= day && { splits: ofPeriods }),
    };
  }

  private look(series: ChartSeries, place: number): uPlot.Series {
    const stroke = this.colour(series);
    if (!series.bars) {
      const paths = this.step ? uPlot.paths.linear?.() : uPlot.paths.stepped?.({ align: 1 });
      return { stroke, width: 2, paths, points: { show: series.times.length === 1 } };
    }
    const width = (0.8 * this.step) / this.series.length;
    const starts = ({ data: [times] }: uPlot) => Array.from(times, (at) => at - 0.4 * this.step + place * width);
    const fills = ({ data: [times] }: uPlot) =>
      Array.from(times, (at) => (this.findPartialPeriod(at) ? stroke + partialAlpha : stroke));
    const disp = {
      x0: { unit: 1, values: starts },
      size: { unit: 1, values: () => [width] },
      fill: { unit: 3, values: fills },
    };
    return { fill: stroke, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ disp }) };
  }

  private keydown(event: KeyboardEvent) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const times = this.plot?.data[0];
    if (!move || !times) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(times.length - 1, (this.index ?? -1) + move));
    this.plot?.setCursor({ left: this.plot.valToPos(times[index] ?? 0, "x"), top: 0 }, false);
    this.index = index;
  }

  /** A state holds until the next, but a period with no row has no value. */
  private reading({ times, values, states, unit = "" }: ChartSeries, at?: number) {
    if (at === undefined) return unit;
    const value = values[this.step ? times.indexOf(at) : times.findLastIndex((time) => time <= at)];
    return typeof value === "number" ? (states?.[value] ?? `${number(value)} ${unit}`) : "no value";
  }

  override render() {
    const at = this.index === undefined ? undefined : this.plot?.data[0][this.index];
    const when = at && this.formatPointTime(at);
    const states = this.series[0]?.states;
    const names = this.series.map(({ name }) => name).join(", ");
    return html`<div class="plot muted" .style=${`height: ${states ? 44 + 22 * states.length : 190}px`} tabindex="0" role="img"
        aria-label="${names} over time. The arrow keys read its values." @keydown=${this.keydown} @transitionend=${this.draw}></div>
      <div class="row wrap legend" aria-live="polite">
        ${this.series.map(
          (series) =>
            html`<span class="row"><i .style=${`background: ${this.colour(series)}`}></i>
              <span class="clip">${revealed(series.name)}</span><span class="muted value">${this.reading(series, at)}</span></span>`,
        )}
        <span class="muted when">${when}</span>
      </div>`;
  }

  static override styles = [
    base,
    css`
      /* A canvas does not follow the theme, so the end of this transition has it drawn again. */
      .plot { overflow: hidden; transition: color 1ms; }
      .legend { gap: 0 16px; margin-top: 4px; font-size: 0.8125rem; }
      .legend .row { gap: 6px; }
      .value { flex: none; font-variant-numeric: tabular-nums; }
      .when { margin-left: auto; }
      i { flex: none; width: 10px; height: 10px; border-radius: 3px; }

      .u-wrap { position: relative; user-select: none; }
      .u-over, .u-under, .u-axis, .u-select { position: absolute; }
      canvas { display: block; position: relative; width: 100%; height: 100%; }
      .u-cursor-x { position: absolute; height: 100%; border-right: 1px dashed var(--muted); pointer-events: none; }
      .u-off { display: none; }
    `,
  ];
}

const midnightText = new Date(0).toLocaleString(undefined, { timeZone: "UTC", timeStyle: "short" });
