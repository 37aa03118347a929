import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Repeat, RepeatKind, Weekday } from "../data/schema";
import { previewRepeat } from "../data/tasks.ts";
import { Live } from "../state/live.ts";
import { capitalised } from "../text/format.ts";
import { pageStyles } from "../ui/page.ts";
import { choiceField, fieldStyles, numberField, pair, scaleNumber, textField } from "./fields.ts";
import { validateRepeat } from "./form.ts";
import { homeMoment, zoneName } from "./words.ts";

const kinds: [RepeatKind, string][] = [
  ["once", "Once"],
  ["daily", "Daily"],
  ["weekdays", "Weekdays"],
  ["weekly", "Weekly"],
  ["monthly", "Monthly"],
  ["every", "At an interval"],
  ["cron", "Custom (cron)"],
  ["none", "Not by the clock"],
];
const week: Weekday[] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const monthDays = Array.from({ length: 31 }, (_, i): [string, string] => [`${i + 1}`, `${i + 1}`]);
const units = { minutes: 1, hours: 60, days: 1440 };
type Unit = keyof typeof units;

/** Edits a rule, and shows what the scheduler makes of it. Like an input, it sets its value and then sends change. */
@customElement("cb-repeat")
export class RepeatEditor extends LitElement {
  @property({ attribute: false }) value!: Repeat;
  @property() taskId = "";
  /** The home's date. */
  @property() today = "";
  @state() private unit?: Unit;
  private readonly preview = new Live(this, "tasks", () => previewRepeat(this.taskId, validateRepeat(this.value)));

  private change(part: Partial<Repeat>) {
    this.value = { ...this.value, ...part };
    this.dispatchEvent(new Event("change"));
  }

  private choose(kind: RepeatKind) {
    const { date = this.today, time = "07:00", days = ["mon"], day = 1, minutes = 60, cron = "0 7 * * *" } = this.value;
    this.change({ kind, date, time, days, day, minutes, cron });
  }

  override updated(changed: PropertyValues) {
    if (changed.get("value")) this.preview.refresh();
  }

  private interval() {
    const { minutes } = this.value;
    const unit =
      this.unit ?? (["days", "hours"] as const).find((name) => (minutes || 1) % units[name] === 0) ?? "minutes";
    const change = (to: Unit, minutes?: number) => {
      this.unit = to;
      this.change({ minutes });
    };
    return pair(
      numberField("Every", minutes, (typed) => change(unit, typed), { unit: units[unit] }),
      choiceField(
        "Unit",
        unit,
        (Object.keys(units) as Unit[]).map((name) => [name, name]),
        (to) => change(to, minutes && scaleNumber(minutes / units[unit], units[to])),
      ),
    );
  }

  private days() {
    const { days = [] } = this.value;
    const flip = (day: Weekday) =>
      this.change({ days: week.filter((other) => days.includes(other) !== (other === day)) });
    return html`<div class="row days" role="group" aria-label="Days">
      ${week.map((day) => html`<button type="button" aria-pressed=${days.includes(day)} @click=${() => flip(day)}>${capitalised(day)}</button>`)}
    </div>`;
  }

  private fields() {
    const { kind, date, time, day, cron } = this.value;
    const repeat = choiceField("Repeat", kind, kinds, (kind) => this.choose(kind));
    const at = textField("Time", time, (time) => this.change({ time }), { type: "time" });
    const on = (label: string) => textField(label, date, (date) => this.change({ date }), { type: "date" });
    switch (kind) {
      case "once":
        return [pair(repeat, on("Date"), at)];
      case "weekly":
        return [pair(repeat, at), this.days()];
      case "monthly": {
        const set = (day: string) => this.change({ day: Number(day) });
        const note = Number(day) > 28 ? "Months without that day are passed over." : "";
        return [pair(repeat, choiceField("Day", `${day}`, [...monthDays, ["-1", "Last day"]], set, note), at)];
      }
      case "every":
        return [pair(repeat), this.interval(), pair(on("Starting on"), at)];
      case "cron": {
        const note = "Minute, hour, day of the month, month, day of the week.";
        return [pair(repeat), textField("Cron line", cron, (cron) => this.change({ cron }), { note })];
      }
      default:
        return [pair(repeat, kind === "none" ? nothing : at)];
    }
  }

  private upcoming() {
    const { value, error } = this.preview;
    if (error) return html`<p class="warn">${error}</p>`;
    if (!value) return nothing;
    if (!value.times.length) return html`<p class="muted">No run is left.</p>`;
    return html`<p class="muted">Next, in ${zoneName(value.zone)}</p>
      <ul>${value.times.map((time) => html`<li>${homeMoment(time)}</li>`)}</ul>`;
  }

  override render() {
    return html`<div class="stack">
      ${this.fields()}
      <div class="small preview" role="status" aria-label="Next runs" ?hidden=${this.value.kind === "none"}>${this.upcoming()}</div>
    </div>`;
  }

  static override styles = [
    pageStyles,
    fieldStyles,
    css`
      :host { flex: none; }
      .days { gap: 4px; }
      .days button { flex: 1; min-width: 0; padding: 0; }
      .days button[aria-pressed="true"] { border-color: transparent; background: var(--accent); color: var(--on-accent); }
      .preview { min-height: 4rem; padding: 10px 14px; border-radius: 12px; background: var(--tint); }
      ul { display: flex; flex-wrap: wrap; gap: 2px 20px; padding: 2px 0 0; list-style: none; }
    `,
  ];
}
