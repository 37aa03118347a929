// What can be done to a file or a folder, with the questions that come first.

import { mdiDeleteOutline, mdiDownloadOutline, mdiRenameOutline } from "@mdi/js";
import { html, nothing } from "lit";
import * as files from "../data/files.ts";
import type { FileEntry } from "../data/schema";
import { ask } from "../ui/cb-form.ts";
import type { Command } from "../ui/command.ts";
import { download } from "../ui/download.ts";
import type { Settle } from "./batch.ts";
import { folderOf, nameOf, resolveTyped } from "./paths.ts";
import { confirmDeletion, restoreHint } from "./trash.ts";
import { unsaved } from "./unsaved.ts";

export const nameField = (value = "") =>
  html`<label>Name<input name="name" .defaultValue=${value} required autofocus autocomplete="off" autocapitalize="off" spellcheck="false" /></label>`;

/** Asks for a name in a folder, and passes on the path of what was made. */
export function create(kind: "file" | "folder", workspace: string, folder: string, made: (path: string) => void) {
  const make = (path: string) =>
    kind === "file" ? files.upload(workspace, path, new Blob()) : files.makeFolder(workspace, path);
  return ask({
    heading: `New ${kind}`,
    body: nameField(),
    verb: "Create",
    submit: async (field) => made((await make(resolveTyped(folder, field("name")))).path),
  });
}

/** `moved` is given the entry's new path, or after a deletion that of its folder. */
export function entryCommands(workspace: string, { path, kind }: FileEntry, moved = (_: string) => {}): Command[] {
  const rename = () =>
    ask({
      heading: `Rename ${nameOf(path)}`,
      body: html`${nameField(nameOf(path))}<p class="muted">To move it, write a folder with a slash at its end, such as archive/.</p>`,
      verb: "Rename",
      async submit(field) {
        const to = await files.rename(workspace, path, resolveTyped(folderOf(path), field("name")));
        unsaved.move(`${workspace}/${path}`, `${workspace}/${to.path}`);
        moved(to.path);
      },
    });
  const remove = () =>
    confirmDeletion(
      {
        heading: `Delete this ${kind === "special" ? "file" : kind}?`,
        body: html`<p><b>${path}</b> ${kind === "folder" ? "and all in it " : ""}will move to the trash. ${restoreHint}</p>`,
        verb: "Delete",
      },
      async (permanent) => {
        await files.remove(workspace, path, permanent);
        unsaved.move(`${workspace}/${path}`);
        moved(folderOf(path));
      },
    );
  const label = kind === "folder" ? "Download as a zip" : "Download";
  const fetch = {
    name: "download",
    label,
    icon: mdiDownloadOutline,
    run: () => download(files.downloadUrl(workspace, path)),
  };
  const changes = [
    { name: "rename", label: "Rename", icon: mdiRenameOutline, run: rename },
    { name: "delete", label: "Delete", icon: mdiDeleteOutline, dangerous: true, run: remove },
  ];
  return [...(kind === "file" || kind === "folder" ? [fetch] : []), ...(path === "." ? [] : changes)];
}

/** Closing the dialog skips this file and every later one whose name is taken. */
export const askAboutName: Settle = async (path, more) => {
  let answer: Awaited<ReturnType<Settle>> = { choice: "skip", all: true };
  const option = (value: string, text: string) =>
    html`<label class="option"><input type="radio" name="choice" value=${value} ?checked=${value === "keep"} />${text}</label>`;
  await ask({
    heading: "That name is taken",
    body: html`<fieldset>
        <legend><p><b>${path}</b> already exists.</p></legend>
        ${option("keep", "Keep both")}${option("replace", "Replace it")}${more ? option("skip", "Skip it") : nothing}
      </fieldset>
      ${more ? html`<label class="option"><input type="checkbox" name="all" />Do the same for the rest</label>` : nothing}`,
    verb: "Continue",
    async submit(field) {
      answer = { choice: field("choice") as typeof answer.choice, all: field("all") !== "" };
    },
  });
  return answer;
};
