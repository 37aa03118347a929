// Markdown to HTML that is not yet safe: only <cb-markdown> may use the result.
import { Marked, type Token, type Tokens } from "marked";
import { fileIn } from "./links.ts";
import { maskLiterals, unmaskLiterals } from "./literals.ts";

export type Highlighter = (code: string, language: string) => string | undefined;

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
/** A link to a workspace's file has no address, only its path as a title. */
const target = (href: string) =>
  fileIn(href) ? `class="file" title="${escaped(fileIn(href))}"` : `href="${escaped(href)}"`;

export class Markdown {
  highlight?: Highlighter;

  private readonly marked = new Marked({
    // With no tokenizer for it, raw HTML is ordinary text.
    tokenizer: { html: () => undefined, tag: () => undefined },
    renderer: {
      image: ({ href, text }) => `<a ${target(href)}>${escaped(`Image: ${text || href}`)}</a>`,
      link({ href, tokens }) {
        return fileIn(href) ? `<a ${target(href)}>${this.parser.parseInline(tokens)}</a>` : false;
      },
      checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
      code: ({ text, lang }) => {
        const language = lang?.split(/\s/)[0] ?? "";
        const code = this.highlight?.(text, language) ?? escaped(text);
        return `<pre title="${escaped(language)}"><code>${code}</code></pre>`;
      },
    },
  });

  /**
   * Renders source in two parts. No text appended to source can change `settled`, which stands for its first
   * `length` characters, so a stream goes on from there. The exception is a link definition, which reaches
   * any block: `defines` reports one. Line ends must be "\n".
   */
  render(source: string): { settled: string; length: number; live: string; defines: boolean } {
    const maskedSource = maskLiterals(source);
    const tokens = this.marked.lexer(maskedSource);
    if (maskedSource !== source) this.marked.walkTokens(tokens, unmaskToken);
    let cut = Math.max(0, tokens.findLastIndex(beginsBlock));
    let raw = tokens.slice(0, cut).reduce((text, token) => text + token.raw, "");
    // The lexer does not always account for every character.
    if (!maskedSource.startsWith(raw)) [cut, raw] = [0, ""];
    return {
      settled: this.marked.parser(tokens.slice(0, cut)),
      length: raw.length,
      live: this.marked.parser(tokens.slice(cut)),
      defines: Object.keys(tokens.links).length > 0,
    };
  }
}

function unmaskToken(token: Tokens.Generic) {
  for (const key of ["text", "href", "title", "lang"]) {
    if (typeof token[key] === "string") token[key] = unmaskLiterals(token[key]);
  }
}

/** Holds for a block after a blank line once it is too long to become a list marker and join the block before. */
function beginsBlock(token: Token, index: number, tokens: Token[]): boolean {
  const before = (tokens[index - 2]?.raw.slice(-1) ?? "") + (tokens[index - 1]?.raw ?? "");
  return before.endsWith("\n\n") && /^\S(.{11}|.*\n)/.test(token.raw);
}
