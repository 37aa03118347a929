// Uploads of several files, one after another, with their progress.

import { html, nothing } from "lit";
import { failedWith, newRequestId } from "../data/api.ts";
import * as files from "../data/files.ts";
import { size } from "../text/format.ts";
import { reason } from "../ui/action.ts";
import type { Picked } from "../ui/drop.ts";
import { resolve } from "./paths.ts";

/** A file, or with none an empty folder. */
interface Arrival {
  path: string;
  file?: File;
}

/** Says what to do about a name that is taken, and with `all` about every later one. */
export type Settle = (path: string, more: boolean) => Promise<{ choice: files.Existing | "skip"; all: boolean }>;

/** Failures that every later file would meet too. */
const fatal = ["disk_full", "storage_full", "unreachable", "no_workspace"];

/** Opens the system's picker. */
export function pick(what: "files" | "folder", take: (picked: File[]) => void) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.webkitdirectory = what === "folder";
  input.onchange = () => take([...(input.files ?? [])]);
  input.click();
}

async function* arrivals(item: Picked | FileSystemEntry): AsyncGenerator<Arrival> {
  if (item instanceof File) return yield { path: item.webkitRelativePath || item.name, file: item };
  const path = item.fullPath.slice(1);
  if (item.isFile) {
    return yield { path, file: await new Promise<File>((...settle) => (item as FileSystemFileEntry).file(...settle)) };
  }
  const reader = (item as FileSystemDirectoryEntry).createReader();
  // A reader gives a hundred or so at a time.
  const next = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
  let entries = await next();
  if (!entries.length) yield { path };
  for (; entries.length; entries = await next()) for (const entry of entries) yield* arrivals(entry);
}

export class Batch {
  /** Where the files and the top folders have landed. */
  readonly added = new Set<string>();
  private readonly batchId = newRequestId();
  private readonly failures: string[] = [];
  private readonly stop = new AbortController();
  private always: files.Existing | "skip" = "";
  private label = "Preparing…";
  private sent = 0;
  private total = 0;

  constructor(
    private readonly workspace: string,
    private readonly folder: string,
    private readonly settle: Settle,
    private readonly changed: () => void,
  ) {}

  /** What was not added, and why. */
  get failure(): string {
    const others = this.failures.length - 3;
    return [...this.failures.slice(0, 3), ...(others > 0 ? [`${others} more were not added.`] : [])].join(" ");
  }

  /** A file that is refused does not hold up the others. */
  async run(picked: Picked[]) {
    const all: Arrival[] = [];
    for (const item of picked) {
      try {
        for await (const arrival of arrivals(item)) all.push(arrival);
      } catch (error) {
        this.failures.push(`${item.name} could not be read in full. ${reason(error)}`);
      }
    }
    this.total = all.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);
    for (const [index, arrival] of all.entries()) {
      const left = all.length - index - 1;
      const done = this.sent + (arrival.file?.size ?? 0);
      this.label = all.length > 1 ? `${index + 1} of ${all.length}: ${arrival.path}` : arrival.path;
      this.changed();
      try {
        this.stop.signal.throwIfAborted();
        await this.add(arrival, left > 0);
      } catch (error) {
        if (this.stop.signal.aborted) return;
        const hopeless = left > 0 && fatal.some((code) => failedWith(error, code));
        const failure = `${arrival.path} ${hopeless ? `and ${left} more were` : "was"} not added. ${reason(error)}`;
        this.failures.splice(hopeless ? 0 : this.failures.length, 0, failure);
        if (hopeless) return;
      }
      this.sent = done;
    }
  }

  private async add({ path, file }: Arrival, more: boolean) {
    const target = resolve(this.folder, path);
    const before = this.sent;
    const progress = (sent: number) => {
      this.sent = before + sent;
      this.changed();
    };
    const send = (existing: files.Existing) =>
      file
        ? files.upload(this.workspace, target, file, {
            existing,
            progress,
            signal: this.stop.signal,
            batchId: this.batchId,
          })
        : files.makeFolder(this.workspace, target, this.batchId);
    const landed = await send(this.always === "skip" ? "" : this.always).catch(async (error) => {
      if (!failedWith(error, "exists")) throw error;
      if (!file) return { path: target };
      if (this.always === "skip") return undefined;
      const { choice, all } = await this.settle(target, more);
      if (all) this.always = choice;
      return choice === "skip" ? undefined : send(choice);
    });
    const top = path.includes("/") || !file ? `${resolve(this.folder, path.split("/")[0] ?? "")}/` : "";
    if (landed) this.added.add(top || landed.path);
  }

  /** Drawn with the base styles. */
  get progress() {
    return html`<div class="upload small">
      <div class="row">
        <span class="grow clip">${this.label}</span>
        <span class="muted">${this.total ? `${size(this.sent)} of ${size(this.total)}` : nothing}</span>
        <button class="quiet" aria-label="Cancel the upload" @click=${() => this.stop.abort()}>Cancel</button>
      </div>
      <progress aria-label="Upload" max=${this.total || 1} value=${this.sent}></progress>
    </div>`;
  }
}
