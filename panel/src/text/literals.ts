// Markdown reads the *, _, ~ and \ of arithmetic, ranges, paths and TeX as markup. Before lexing, each such character
// is replaced with a Unicode noncharacter, which keeps every offset, and it is restored in the tokens.

const maskableCharacters = "\\*_~[=+#-";
const firstMaskCode = 0xfdd0;
const maskPattern = /[\ufdd0-\ufdd8]/g;

function maskCharacters(text: string): string {
  return text.replace(/./g, (character) => String.fromCharCode(firstMaskCode + maskableCharacters.indexOf(character)));
}

/** Reverses maskLiterals. */
export function unmaskLiterals(text: string): string {
  return text.replace(maskPattern, (mask) => maskableCharacters.charAt(mask.charCodeAt(0) - firstMaskCode));
}

/** Masks the characters of `source` that are not meant as markup. No rule looks past a blank line. */
export function maskLiterals(source: string): string {
  const maskParagraph = (text: string) =>
    maskAsterisks(maskGlobs(maskIdentifiers(maskTildes(maskBackslashes(maskTex(text))))));
  return source
    .split(/(\n[ \t]*\n)/)
    .map((paragraph) => (/[\\*_~$]/.test(paragraph) ? maskParagraph(paragraph) : paragraph))
    .join("");
}

/** Removes the ** around bold text, for an excerpt that is shown as plain text. */
export function stripBoldMarkers(text: string): string {
  const codeOrBoldPattern = /(`[^`]*`)|\*\*(?=[^\s*])((?:`[^`]*`|(?!\*\*)[^`])+)(?<!\s)\*\*/g;
  return unmaskLiterals(maskLiterals(text).replace(codeOrBoldPattern, "$1$2"));
}

/** Returns the bold text with which `source` begins, if it does. */
export function getLeadingBoldText(source: string): string | undefined {
  const boldText = /^\*\*(.+?)\*\*/.exec(maskLiterals(source.split("\n", 1).join()))?.[1];
  return boldText && unmaskLiterals(boldText);
}

const texPattern = new RegExp(
  [
    /(?<!\\)\\\((?:(?!\\\()[^`])*?\\\)/,
    // Plain words between \[ and \] are escaped brackets.
    /(?<!\\)\\\[(?![\p{L}\d][\p{L}\d ]*\\\])(?:(?!\\\[)[^`])*?\\\]/u,
    /\$\$(?=[\s\\a-z\d])(?:(?!\*\*)[^`$])+\$\$/i,
    // Unlike two prices, a formula has no space inside its delimiters, and holds a command or a script.
    /(?<![\\\w])\$(?!\s)(?=[^$\n]*[\\^_])(?:(?!\*\*)[^`$\n])+(?<!\s)\$(?!\d)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

function maskTex(text: string): string {
  // A line of a displayed formula may begin like a list item, a heading or a heading's underline.
  const maskDisplayed = (formula: string) => formula.replace(/(?<=\n[ >]{0,16})[=+#-]/g, maskCharacters);
  // In a table, \| keeps the cell from ending.
  const inTable = /^\|/m.test(text);
  return text.replace(texPattern, (formula: string) => {
    if (formula.includes("~~~")) return formula;
    const masked = formula.replace(inTable ? /\\(?!\|)|[*_~[]/g : /[\\*_~[]/g, maskCharacters);
    return /^(\\\[|\$\$)/.test(formula) ? maskDisplayed(masked) : masked;
  });
}

/** A word, or a path that begins with a drive letter and whose directory names may hold spaces. */
const wordPattern = /[*_("']{0,4}[A-Za-z]:\\(?:(?:[^\s\\*:`|]+ ){0,3}[^\s\\:`|]+\\)*[^\s`|]*|[^\s`|]+/g;
/** A backslash that no writer of Markdown escapes would leave single: before a letter or digit, or after a drive. */
const literalBackslashPattern = /(?<!\\)\\[\p{L}\d]|(?<![A-Za-z\d])[A-Za-z]:\\(?![\\*])|^[A-Z]:\\\*\.|^\.\.?\\[_.*]/u;

function maskBackslashes(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(wordPattern, (word: string, offset: number) => {
    if (!literalBackslashPattern.test(word)) return word;
    return word.replace(text[offset + word.length] === "|" ? /\\(?!$)/g : /\\/g, maskCharacters);
  });
}

/** Only a pair of tildes strikes text through, and not between digits. */
function maskTildes(text: string): string {
  return text.replace(/(?<![\\~])~(?!~)|(?<=\d)~~(?=\d)/g, maskCharacters);
}

const pythonNamePattern =
  /^__(init|main|name|file|all|doc|dict|class|str|repr|eq|len|call|new|enter|exit|iter|next|future|version|slots|pycache|proto|tests|[gs]et(item|attr)|[a-z]+_\w+|[A-Z]+)__$/;

/** Masks the underscores of a name that is part of a path, or is one of Python's special names. */
function maskIdentifiers(text: string): string {
  return text.replace(/(?<![\w\\])_\w+/g, (name: string, offset: number) => {
    if (!/[^_]/.test(name)) return name;
    const endOffset = offset + name.length;
    const followsSeparator = /([\w.][/.]|\ufdd0)$/.test(text.slice(Math.max(0, offset - 2), offset));
    const precedesSeparator = /^(\.\w|\([\w)]|[/\ufdd0])/.test(text.slice(endOffset, endOffset + 2));
    const isLiteral = followsSeparator || (name.endsWith("_") && precedesSeparator) || pythonNamePattern.test(name);
    return isLiteral ? name.replace(/^_+/, maskCharacters) : name;
  });
}

/** Masks a glob that matches a directory at any depth, which would otherwise be a bold path without its wildcards. */
function maskGlobs(text: string): string {
  return text.replace(/(?<![\\*])\*\*\/[^\s*`]+\/\*\*(?!\*)/g, (glob) => glob.replace(/\*/g, maskCharacters));
}

// Scripts that put no spaces around emphasis, such as Chinese or Hebrew, are not operands.
const leftOperandPattern = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}\p{Sc}%°)\]}]$/u;
const rightOperandPattern = /^([\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}\p{Sc}√([{]|[-−.]\d)/u;

/** Whether a run of asterisks is a wildcard that could not end emphasis: `*.txt`, or a whole segment of a path. */
function isWildcard(before: string, run: string, after: string): boolean {
  if (/[/\ufdd0]$/.test(before) && /^[/\ufdd0]/.test(after)) return true;
  if (run === "**") return /^\/\*\./.test(after);
  return run === "*" && /(^|[\s/\ufdd0("'])$/.test(before) && /^(\.\w|\/\d)/.test(after);
}

/** Whether a run of asterisks is more likely an operator or a wildcard than the start of emphasis. */
function isOperator(before: string, run: string, after: string): boolean {
  if (run.length <= 2 && leftOperandPattern.test(before) && rightOperandPattern.test(after)) {
    const boldsPartOfWord = run === "**" && /\p{L}$/u.test(before) && /^\p{L}{2,}\*\*\P{N}/u.test(`${after} `);
    return !boldsPartOfWord;
  }
  const neighbours = before.slice(-1) + after.charAt(0);
  return run === "*" && /^([/.\ufdd0][_,.;)"']|\(\)|""|'')$/.test(neighbours);
}

/** Masks wildcards and operators. An operator stays markup if it is the only way to end emphasis, as in **5**kWh. */
function maskAsterisks(text: string): string {
  const contextLength = 32;
  const literalOffsets = new Set<number>();
  const openers: { run: string; fallbackOffset?: number }[] = [];
  const runPattern = /`[^`]*`|\\.|\*+/g;
  for (const { 0: run, index: offset } of text.matchAll(runPattern)) {
    if (!run.startsWith("*")) continue;
    const before = text.slice(Math.max(0, offset - 2), offset);
    const after = text.slice(offset + run.length, offset + contextLength);
    const opener = openers.at(-1);
    const canOpen = /^\S/.test(after);
    if (isWildcard(before, run, after)) {
      literalOffsets.add(offset);
    } else if (isOperator(before, run, after)) {
      literalOffsets.add(offset);
      if (opener?.run === run && !/^[-−.]?\d/.test(after)) opener.fallbackOffset ??= offset;
    } else if (opener && /\S$/.test(before) && !(opener.fallbackOffset && /^[\p{L}\d]/u.test(after))) {
      openers.pop();
    } else if (canOpen) {
      openers.push({ run });
    }
  }
  for (const { fallbackOffset = -1 } of openers) literalOffsets.delete(fallbackOffset);
  return text.replace(runPattern, (run: string, offset: number) =>
    literalOffsets.has(offset) ? maskCharacters(run) : run,
  );
}
