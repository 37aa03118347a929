// The controls for the fields of a server's form. Each is named by its place, since a field's own name is the server's text.
import { css, html, nothing } from "lit";
import type { Field } from "../data/schema";
import { revealed } from "../text/format.ts";

const inputTypes: Record<string, string> = { email: "email", uri: "url", date: "date", "date-time": "datetime-local" };

export function fieldView(field: Field, index: number) {
  const { type, title, description, required = false, options = [], min, max } = field;
  const label = html`<span class="plain">${revealed(title)}${required ? nothing : html` <span class="muted">(optional)</span>`}</span>`;
  const hint = description ? html`<span class="muted plain">${revealed(description)}</span>` : nothing;
  if (type === "boolean") {
    return html`<label class="option small">
      <input type="checkbox" name=${index} ?checked=${field.default === true} /><span class="entry">${revealed(title)}${hint}</span>
    </label>`;
  }
  if (type === "pickOne" || type === "pickMany") {
    const one = type === "pickOne";
    return html`<fieldset class="small">
      <legend class="entry">${label}${hint}</legend>
      ${options.map(
        ({ value, label }) => html`<label class="option">
          <input type=${one ? "radio" : "checkbox"} name=${index} value=${value} ?required=${one && required}
            ?checked=${[field.default].flat().includes(value)} />${revealed(label)}
        </label>`,
      )}
    </fieldset>`;
  }
  const whole = type === "integer";
  const lowest = whole && min !== undefined ? Math.ceil(min) : min;
  const control =
    type === "string"
      ? html`<input type=${inputTypes[field.format ?? ""] ?? "text"} name=${index} value=${initial(field)} ?required=${required}
          step="any" autocomplete="off" />`
      : html`<input type="number" name=${index} value=${initial(field)} ?required=${required}
          min=${lowest ?? nothing} max=${max ?? nothing} step=${whole ? 1 : "any"} />`;
  return html`<label class="entry small">${label}${hint}${control}</label>`;
}

function initial({ default: value, format }: Field): string {
  if (value === undefined) return "";
  if (format !== "date-time") return String(value);
  const at = new Date(String(value));
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** What a field's controls hold, or undefined for nothing. It throws for the rules that a browser does not apply. */
export function entered(
  { type, title, format, required, min = 0, max = Infinity, ...field }: Field,
  entries: FormDataEntryValue[],
) {
  const [text = ""] = entries.map(String);
  const within = (count: number, unit: string) => {
    if (count < min) throw new Error(`“${title}” takes at least ${min} ${unit}.`);
    if (count > max) throw new Error(`“${title}” takes at most ${max} ${unit}.`);
  };
  if (type === "boolean") return entries.length > 0;
  // Left out, a field would get its default back, which the user has just cleared.
  if (!text && !required && (field.default === undefined || format || (type !== "string" && type !== "pickMany")))
    return undefined;
  if (type === "pickMany") {
    within(entries.length, "of its options");
    return entries;
  }
  if (type === "number" || type === "integer") return Number(text);
  if (type === "string" && format !== "date-time") within([...text].length, "characters");
  return format === "date-time" ? new Date(text).toISOString() : text;
}

export const fieldStyles = css`
  .entry { display: flex; flex-direction: column; gap: 2px; }
  .entry > input { margin-top: 2px; }
  .entry .muted { font-size: 0.8125rem; }
`;
