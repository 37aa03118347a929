import stripAnsi from "strip-ansi";

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes >= 1 << 30) return `${(bytes / (1 << 30)).toFixed(1)} GiB`;
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}

export const counted = (n: number, thing: string) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;

export const tokens = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** Counts calendar days from a time to today, in the browser's zone. */
export function daysAgo(time: string): number {
  return Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / 86_400_000);
}

// Made once, since that takes far longer than formatting, and a listing has hundreds of times.
const clock = { hour: "numeric", minute: "2-digit" } as const;
const timeOnly = new Intl.DateTimeFormat(undefined, clock);
const withDay = new Intl.DateTimeFormat(undefined, { ...clock, month: "short", day: "numeric" });

/** Gives the time of day, with the date unless it is today. */
export function moment(time: string): string {
  return (daysAgo(time) === 0 ? timeOnly : withDay).format(new Date(time));
}

export const date = (time: string) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

export const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** Shows output as a terminal would leave it: no escapes, and the last state of a line that was redrawn. */
export function terminalText(output: string): string {
  return stripAnsi(output)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

/** Breaks the lines of indented JSON where its strings hold a line end. */
export const withLineBreaks = (json: string) =>
  json.replace(/\\./g, (sequence) => (sequence === "\\n" ? "\n    " : sequence));

/** Spells out characters that are invisible or reorder their neighbours, so that what is approved is what was seen. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
}
