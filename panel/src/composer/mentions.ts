// What @ and $ offer. Loaded on first use.
import { mdiFileOutline, mdiFolderOutline, mdiSchoolOutline } from "@mdi/js";
import { listSkills, search } from "../data/files.ts";
import { folderOf, nameOf } from "../files/paths.ts";

export interface Mention {
  /** What goes into the message. */
  text: string;
  name: string;
  label: string;
  icon: string;
}

/** Spells a path so that a reader sees where it ends. */
export const spelled = (path: string) => (/\s/.test(path) ? `"${path}"` : path);

let underWay: Promise<unknown> = Promise.resolve();

/** Looks up a word that begins with @ or $. One look-up runs at a time, and one that is no longer wanted by its turn is dropped. */
export function mentions(workspace: string, word: string, wanted: () => boolean): Promise<Mention[]> {
  const find = word.startsWith("@") ? filesFor : skillsFor;
  // With nothing to offer, the word is just text.
  const found = underWay.then(() => (wanted() ? find(workspace, word.slice(1)) : [])).catch(() => []);
  underWay = found;
  return found;
}

async function filesFor(workspace: string, typed: string): Promise<Mention[]> {
  return (await search(workspace, typed)).map(({ path, kind }) => ({
    text: spelled(kind === "folder" ? `${path}/` : path),
    name: nameOf(path),
    label: path.includes("/") ? folderOf(path) : "",
    icon: kind === "folder" ? mdiFolderOutline : mdiFileOutline,
  }));
}

async function skillsFor(workspace: string, typed: string): Promise<Mention[]> {
  if (/^\d/.test(typed)) return []; // a price
  return (await listSkills(workspace))
    .filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()))
    .map(({ name, description }) => ({
      text: `$${name}`,
      name: `$${name}`,
      label: description,
      icon: mdiSchoolOutline,
    }));
}
