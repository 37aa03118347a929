import Papa from "papaparse";

/** The ASCII unit separator, which text does not contain: with it, every row is one cell. */
export const noSeparator = "\x1f";

export interface Table {
  /** The lines above the header, such as a title. */
  titles: string[];
  /** The header, then the data. */
  rows: string[][];
  separator: string;
  /** Where a stray quote makes the table unreliable, or "". */
  flaw: string;
}

/** In order of precedence: a comma is also the decimal sign of those who save with semicolons. */
const separators = ["\t", ";", ",", "|"];
const sampleRowCount = 50;
/** Excel's way to name the separator. A spreadsheet that saves the line again quotes it, or pads it to the table's width. */
const separatorHint = /^\n*("?)sep=(.)\1(?:\2|[ ,;\t])*(?:\n|$)/i;
/** A number with an optional sign, grouping and decimal part, and a currency or unit. */
const quantity = /^[(\p{Sc}\s]{0,8}[-+−]?\p{Sc}?\p{Nd}[\p{Nd}.,．'’\s]{0,40}(?:e[-+]?\d+)?[^\d,;|\t]{0,8}$/iu;
/** A cell that stands for a missing or invalid number, and so is no column name. */
const placeholder = /^(?:\P{L}*|#.*|-?inf(?:inity)?|nan|n\/?a|null|none|unknown|unavailable)$/iu;
/** A Markdown code block around the whole text, as it is copied from an answer. */
const codeFence = /^```\w*\n(.*\n)```\n*$/s;

const isFilled = (cell: string) => cell.trim() !== "";
const isQuantity = (cell: string) => quantity.test(cell);

/** Reads CSV whose lines end in "\n". Without `chosenSeparator`, the file's hint or its first rows decide. */
export function readTable(source: string, chosenSeparator?: string): Table {
  const unfenced = codeFence.exec(source)?.[1] ?? source;
  const [hint = "", , hintedSeparator] = separatorHint.exec(unfenced) ?? [];
  const text = unfenced.slice(hint.length);
  const separator = chosenSeparator ?? hintedSeparator ?? detectSeparator(text);
  const { data, errors } = parseRows(text, separator);
  const headerIndex = findHeaderIndex(data);
  const flawedIndex = errors[0]?.row;
  return {
    titles: data
      .slice(0, headerIndex)
      .map((row) => row.slice(0, row.findLastIndex(isFilled) + 1).join(separator === "\t" ? " " : separator))
      .filter(isFilled),
    rows: trimEmptyCells(data.slice(headerIndex)),
    separator,
    flaw:
      flawedIndex === undefined
        ? ""
        : `Row ${flawedIndex + 1} has a stray or unclosed quote, so the table may be wrong from there on.`,
  };
}

/** Drops the rows and columns at the end of the table in which every cell is empty. */
function trimEmptyCells(rows: string[][]): string[][] {
  const width = rows.reduce((widest, row) => Math.max(widest, row.findLastIndex(Boolean) + 1), 0);
  return rows.slice(0, rows.findLastIndex((row) => row.some(Boolean)) + 1).map((row) => row.slice(0, width));
}

function parseRows(text: string, delimiter: string, preview = 0) {
  const { data, errors } = Papa.parse<string[]>(removeSeparatorSpaces(text, delimiter), {
    delimiter,
    preview,
    newline: "\n",
  });
  return { data: data.filter((row) => row.length > 1 || row.some(isFilled)), errors };
}

/** Removes the space after each separator if the first and most others have one, since a quote after it would not be recognised. */
function removeSeparatorSpaces(text: string, separator: string): string {
  const parts = text.split('"');
  const isUnquoted = (_: string, index: number) => index % 2 === 0;
  const cells = parts.filter(isUnquoted).join('"').split(separator).slice(1);
  const spacedCount = cells.filter((cell) => cell.startsWith(" ")).length;
  if (!cells[0]?.startsWith(" ") || 2 * spacedCount <= cells.length) return text;
  return parts
    .map((part, index) => (isUnquoted(part, index) ? part.replaceAll(`${separator} `, () => separator) : part))
    .join('"');
}

/** Returns the most frequent cell count among rows with several cells, the larger on a tie, and how many rows have it. */
function findCommonWidth(rows: string[][]): { width: number; rowCount: number } {
  const widths = rows.map(({ length }) => length).filter((width) => width > 1);
  const candidates = widths.map((width) => ({ width, rowCount: widths.filter((other) => other === width).length }));
  return candidates.sort((a, b) => b.rowCount - a.rowCount || b.width - a.width)[0] ?? { width: 1, rowCount: 0 };
}

/** Takes the separator that gives most of the first rows the same number of cells. */
function detectSeparator(text: string): string {
  const scores = separators.map((separator) => {
    const { data, errors } = parseRows(text, separator, sampleRowCount);
    const { rowCount } = findCommonWidth(data);
    const isColumnBreak = separator !== "," || !hasOnlyDecimalCommas(data);
    // A separator that only the title or a few cells contain splits no table.
    const rowsFromFirstSplit = data.length - data.findIndex(({ length }) => length > 1);
    const isFrequent = rowCount === data.length || (rowCount > 1 && 2 * rowCount >= rowsFromFirstSplit);
    const splitsFirstRow =
      (data[0]?.length ?? 0) > 1 && 2 * data.filter(({ length }) => length > 1).length > data.length;
    return isColumnBreak && (isFrequent || splitsFirstRow) ? rowCount / (data.length + errors.length || 1) : 0;
  });
  const bestScore = Math.max(...scores);
  return (bestScore > 0 && separators[scores.indexOf(bestScore)]) || noSeparator;
}

/** Reports whether `rows`, split at commas, are one column of numbers with decimal or grouping commas. */
function hasOnlyDecimalCommas(rows: string[][]): boolean {
  const isNumberRow = (row: string[]) =>
    isQuantity(row.join(",")) &&
    (row.length <= 2 || row.slice(1).every((cell) => /^\d{3}(?!\d)/.test(cell))) &&
    row.slice(1).every((cell) => /^\d/.test(cell));
  const firstNumberIndex = rows.findIndex(isNumberRow);
  const body = rows.slice(firstNumberIndex);
  if (firstNumberIndex < 0 || body.some((row) => row.length > 1 && !isNumberRow(row))) return false;
  const header = rows[firstNumberIndex - 1];
  // A comma in the header separates columns, unless some numbers are whole and so have none.
  return (
    header?.length === 1 ||
    (body.some((row) => row.length === 1 && isNumberRow(row)) && body.every(({ length }) => length <= 2))
  );
}

/** Returns the index of the header: the first row that is not a title, a note or blank. */
function findHeaderIndex(rows: string[][]): number {
  const sample = rows.slice(0, sampleRowCount);
  const { width } = findCommonWidth(sample);
  if (width === 1) {
    const cells = sample.map(([cell = ""]) => cell);
    const firstNumberIndex = cells.findIndex(isQuantity);
    const body = cells.slice(firstNumberIndex);
    if (firstNumberIndex < 0 || 2 * body.filter(isQuantity).length <= body.length) return 0;
    const isColumnName = (cell: string) => !placeholder.test(cell.trim()) && !/\d[.,]\d/.test(cell);
    return Math.max(0, cells.slice(0, firstNumberIndex).findLastIndex(isColumnName));
  }
  const isSparse = (row: string[]) => {
    const filledCount = row.filter(isFilled).length;
    // A header above an index column begins with an empty cell.
    const beginsWithText = isFilled(row[0] ?? "");
    return filledCount === 0 || (beginsWithText && (2 * filledCount <= width || row.length < width - 1));
  };
  // A row that is one cell short is a header without a name for the index column, unless a full header follows it.
  const precedesHeader = (row: string[], index: number) => {
    const [next = [], data = []] = sample.slice(index + 1, index + 3);
    return row.length < width && next.length === width && !next.some(isQuantity) && data.some(isQuantity);
  };
  const index = sample.findIndex((row, rowIndex) => !isSparse(row) && !precedesHeader(row, rowIndex));
  if (index <= 0) return 0;
  // A full-width sparse row directly above numbers is a header with unnamed columns.
  const previous = sample[index - 1] ?? [];
  const isData = sample[index]?.some(isQuantity);
  return isData && previous.length >= width && previous.some(isFilled) ? index - 1 : index;
}
