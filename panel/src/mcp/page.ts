import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { View } from "../shell/pages.ts";
import "./cb-mcp-server.ts";
import "./cb-mcp-servers.ts";

export const view: View = ({ about }, name) =>
  name
    ? keyed(name, html`<cb-mcp-server .name=${name}></cb-mcp-server>`)
    : html`<cb-mcp-servers .addon=${about?.addon ?? false}></cb-mcp-servers>`;
