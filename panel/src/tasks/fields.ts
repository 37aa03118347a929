// The editor's labelled controls. A text field takes its value once, so that redrawing never fights the typing.
import { css, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";

type Setter<T> = (value: T) => void;

interface Extras {
  type?: string;
  placeholder?: string;
  list?: string;
  note?: string;
}

const typed = (event: Event) => (event.target as HTMLInputElement).value;

const field = (label: string, control: unknown, note = "") =>
  html`<div class="field">${keyed(label, html`<label class="field">${label}${control}</label>`)}${note && html`<p class="note muted">${note}</p>`}</div>`;

export const textField = (
  label: string,
  value: string | undefined,
  set: (text: string, input: HTMLInputElement) => void,
  extras: Extras = {},
) =>
  field(
    label,
    html`<input type=${extras.type ?? "text"} value=${value ?? ""} placeholder=${extras.placeholder ?? nothing}
      list=${extras.list ?? nothing} autocomplete="off" autocapitalize=${label === "Title" ? "sentences" : "off"}
      @input=${(event: Event) => set(typed(event), event.target as HTMLInputElement)} />`,
    extras.note,
  );

/** Multiplies value by factor, and removes only the floating-point error: 1.1 * 60 gives 66, and 1.5 * 1 gives 1.5. */
export const scaleNumber = (value: number, factor: number) => Number((value * factor).toPrecision(9));

/** A number that is shown divided by unit. It is never rounded. Empty input gives undefined, and unparsable input NaN. */
export function numberField(
  label: string,
  value: number | undefined,
  set: Setter<number | undefined>,
  { unit = 1, ...extras }: Extras & { unit?: number } = {},
) {
  const shown = value === undefined || Number.isNaN(value) ? "" : String(Number((value / unit).toPrecision(12)));
  const parseInput = ({ value: text, valueAsNumber, validity }: HTMLInputElement) => {
    if (!text && !validity.badInput) return undefined;
    return unit === 1 ? valueAsNumber : scaleNumber(valueAsNumber, unit);
  };
  return textField(label, shown, (_, input) => set(parseInput(input)), { type: "number", ...extras });
}

export const textArea = (label: string, value: string, set: Setter<string>, { placeholder, note }: Extras = {}) =>
  field(
    label,
    html`<textarea aria-label=${label} rows="5" dir="auto" .defaultValue=${value} placeholder=${placeholder ?? nothing} @input=${(event: Event) => set(typed(event))}></textarea>`,
    note,
  );

export const choiceField = <T extends string>(
  label: string,
  value: T,
  choices: [T, string][],
  set: Setter<T>,
  note = "",
) =>
  field(
    label,
    html`<select aria-label=${label} @change=${(event: Event) => set(typed(event) as T)}>
      ${choices.map(([choice, name]) => html`<option value=${choice} .selected=${live(choice === value)}>${name}</option>`)}
    </select>`,
    note,
  );

export const pair = (...fields: unknown[]) => html`<div class="pair">${fields}</div>`;

export const fieldStyles = css`
  .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 12px; }
  .field :is(input, textarea, select) { width: 100%; }
`;
