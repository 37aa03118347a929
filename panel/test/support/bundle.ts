import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** The size of the page with its links and their static imports, but not import(). */
export function firstLoadGzipBytes(): number {
  const read = (name: string) => readFileSync(new URL(`../../dist/${name}`, import.meta.url));
  const files = new Set(["index.html"]);
  for (const file of files) {
    for (const [, name] of String(read(file)).matchAll(/(?:="assets|(?:from|import)"\.)\/([^"]+)"/g))
      files.add(`assets/${name}`);
  }
  return [...files].reduce((sum, file) => sum + gzipSync(read(file)).length, 0);
}
