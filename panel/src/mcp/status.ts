import { css, html } from "lit";
import type { McpServer, McpState } from "../data/schema";
import { spinner } from "../ui/styles.ts";

const tones: Record<McpState, string> = {
  ready: "good",
  connected: "good",
  connecting: "muted",
  paused: "muted",
  off: "muted",
  failed: "bad",
  moved: "warn",
  signedOut: "warn",
  noCredential: "warn",
  review: "warn",
};

export const statusLine = ({ state, status }: McpServer) =>
  html`<span class="status small">
    ${state === "connecting" ? spinner : html`<span class="dot ${tones[state]}"></span>`}<span class="grow">${status}</span>
  </span>`;

export const toolCount = ({ permitted, toolCount }: McpServer) =>
  `${permitted} of ${toolCount} ${toolCount === 1 ? "tool" : "tools"} on`;

export const plainHttpWarning = "Over plain HTTP, others on your network can read its secrets and all that is sent.";

export const statusStyles = css`
  .status { display: flex; align-items: baseline; gap: 8px; }
  .status .spinner { align-self: center; margin: 0; }
  .dot { flex: none; width: 8px; height: 8px; border-radius: 50%; background: currentColor; }
`;
