import { css } from "lit";

/** How rendered Markdown looks. */
export const prose = css`
  :host { line-height: 1.6; overflow-wrap: anywhere; }
  .prose :is(p, ul, ol, blockquote, figure, table), .rest { margin: 0.75em 0 0; }
  .prose :is(h1, h2, h3, h4, h5, h6) { margin: 1.2em 0 0; font-size: 1em; font-weight: 600; line-height: 1.3; }
  .prose h1 { font-size: 1.35em; }
  .prose h2 { font-size: 1.17em; }
  .prose.prose > :first-child, .prose :is(li, blockquote) > :first-child { margin-top: 0; }
  .prose li, .prose li > :is(ul, ol) { margin-top: 0.25em; }
  ul, ol { padding-inline-start: 1.5em; }
  li::marker { color: var(--muted); }
  strong { font-weight: 600; }
  a:not([href]) { color: inherit; }
  hr { margin: 1.5em 0; border: 0; border-top: 1px solid var(--line); }
  blockquote { padding-inline-start: 1em; border-inline-start: 3px solid var(--line); color: var(--muted); }
  :not(pre) > code { padding: 0.15em 0.35em; border-radius: 6px; background: var(--tint); font-size: 0.875em; }

  table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 0.9375em; overflow-wrap: normal; }
  th, td { padding: 8px 20px 8px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
  th { font-weight: 600; }
  th:not([align]) { text-align: start; }

  figure { border: 1px solid var(--line); border-radius: 12px; background: var(--page); }
  figcaption {
    display: flex; align-items: center; justify-content: space-between; padding: 2px 4px 0 14px;
    color: var(--muted); font-size: 0.75rem; user-select: none;
  }
  pre { padding: 2px 14px 12px; overflow-x: auto; border-radius: 0 0 12px 12px; line-height: 1.55; tab-size: 4; }
  .hljs-comment, .hljs-meta { color: var(--muted); }
  .hljs-keyword, .hljs-name, .hljs-deletion { color: var(--bad); }
  .hljs-string, .hljs-regexp, .hljs-addition { color: var(--good); }
  .hljs-number, .hljs-literal, .hljs-variable, .hljs-template-variable { color: var(--warn); }
  .hljs-attr, .hljs-attribute, .hljs-title, .hljs-built_in, .hljs-type, .hljs-section { color: var(--accent); }
`;
