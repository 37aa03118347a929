// What pages are made of.
import { mdiArrowLeft } from "@mdi/js";
import { css, html } from "lit";
import { controlStyles } from "./controls.ts";
import { base, hero, icon } from "./styles.ts";

/** A page's scrolling column. */
export const pageFrame = (label: string, content: unknown) =>
  html`<div class="scroller" tabindex="0" role="region" aria-label=${label}><div class="page stack">${content}</div></div>`;

/** Leads from one thing's page back to its list. It stands before the heading, in a row. */
export const backLink = (href: string, label: string) =>
  html`<a class="button quiet round back" href=${href} aria-label=${label} title=${label}>${icon(mdiArrowLeft)}</a>`;

/** The options that are off at first, as Home Assistant shows them. */
const options = {
  "enable-mcp": "MCP servers",
  "enable-stdio-mcp": "Isolated MCP servers",
  "enable-browser": "Browser",
  "enable-home-tools": "Home tools",
};

/** Says how an option is switched on. */
export const switchOn = (option: keyof typeof options, addon: boolean) =>
  addon
    ? html`In Home Assistant, open Settings, Apps, Codex Bridge. Switch on <b>${options[option]}</b> on the Configuration tab, and restart it.`
    : html`Start <code>codex-bridge serve</code> with <code class="flag">--${option}</code>.`;

/** A .list holds rows. A .link row leads somewhere, and a .more button lengthens its list. */
export const pageStyles = [
  base,
  hero,
  controlStyles,
  css`
    :host { flex: 1; min-height: 0; }
    .scroller { height: 100%; padding: 0 20px; overflow-y: auto; outline-offset: -2px; }
    .page { max-width: var(--column); margin: 0 auto; padding: 20px 0 32px; gap: 16px; }
    .hero { margin-top: 6dvh; }
    .back { margin: 0 -2px 0 -8px; }
    section + section { margin-top: 12px; }
    section > h2 + p { margin-top: -8px; }
    section > :is(button, .button) { align-self: start; }
    .list { padding: 0; overflow: hidden; border: 1px solid var(--line); border-radius: 16px; list-style: none; }
    .list > * { padding: 12px var(--side, 16px); }
    .list > * + * { border-top: 1px solid var(--line); }
    /* The rest of a long list is laid out as it comes into view. */
    .list > :nth-child(n + 40) { content-visibility: auto; contain-intrinsic-size: auto 48px; }
    .list .menu { margin-right: -8px; }
    .link:hover { background: var(--tint); }
    .link > a { flex: 1; margin: -12px calc(-1 * var(--side, 16px)); padding: inherit; outline-offset: -2px; }
    .link a { color: inherit; text-decoration: none; }
    button.more { align-self: center; }
    .floating { position: sticky; bottom: 12px; }
    .flag { white-space: nowrap; }
    b { font-weight: 500; }
    @media (max-width: 480px) { .scroller { --side: 12px; padding-inline: 12px; } .page { padding-top: 12px; } }
  `,
];
