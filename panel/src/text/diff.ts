export interface DiffLine {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  /** The line's number in the new file, or in the old one if it was removed. */
  number?: number;
}

export interface FileDiff {
  /** Empty for a new file. */
  from: string;
  /** Empty for a deleted file. */
  to: string;
  lines: DiffLine[];
}

/** Reads a git-style diff, which may be cut short anywhere. Inside a file's hunks, no line is dropped. */
export function parseDiff(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  let inHunks = false;
  let [oldLine, newLine] = [1, 1];
  for (const line of diff ? diff.replace(/\n$/, "").split("\n") : []) {
    let file = files.at(-1);
    if (!file || line.startsWith("diff --git ")) {
      file = { from: "", to: "", lines: [] };
      files.push(file);
      inHunks = false;
      if (line.startsWith("diff --git ")) continue;
    }
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      if (inHunks) file.lines.push({ kind: "note", text: "⋯" });
      [inHunks, oldLine, newLine] = [true, Number(hunk[1]), Number(hunk[2])];
    } else if (!inHunks && line.startsWith("--- ")) file.from = path(line);
    else if (!inHunks && line.startsWith("+++ ")) file.to = path(line);
    else if (line.startsWith("+")) file.lines.push({ kind: "added", text, number: newLine++ });
    else if (line.startsWith("-")) file.lines.push({ kind: "removed", text, number: oldLine++ });
    else if (line.startsWith(" ")) {
      file.lines.push({ kind: "context", text, number: newLine++ });
      oldLine++;
    } else file.lines.push({ kind: "note", text: line });
  }
  return files;
}

export function count(files: FileDiff[], kind: DiffLine["kind"]): number {
  return files.flatMap(({ lines }) => lines).filter((line) => line.kind === kind).length;
}

function path(header: string): string {
  let name = header.slice(4);
  try {
    if (name.startsWith('"')) name = JSON.parse(name);
  } catch {
    // The diff was cut inside the name; show what there is.
  }
  return name === "/dev/null" ? "" : name.replace(/^[ab]\//, "");
}
