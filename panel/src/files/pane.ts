import { html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { View } from "../shell/pages.ts";
import { openPane } from "../state/pane.ts";
import "./cb-files.ts";
import { inWorkspace } from "./paths.ts";

const open = (path: string) => openPane("files", path);

/** The pane's place means nothing in another workspace, so it is left behind there. */
let last = { workspace: "", place: "" };

export const view: View = ({ chat, reader }, place) => {
  if (!chat) return undefined;
  const { workspace } = chat;
  if (workspace !== last.workspace && place && place === last.place) queueMicrotask(() => open(""));
  last = { workspace, place };
  const step = reader.transcript?.items.findLast(({ status }) => status !== "running");
  return keyed(
    workspace,
    html`<cb-files .workspace=${workspace} .path=${inWorkspace(workspace, place)} .open=${open} .pulse=${`${chat.id} ${step?.seq}`}></cb-files>`,
  );
};
