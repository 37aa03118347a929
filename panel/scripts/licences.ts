import { readdir, readFile } from "node:fs/promises";
import type { Metafile } from "esbuild";

/** The licence of each package that has code in the bundle. One that brings none fails the build. */
export async function licencesOf({ inputs }: Metafile): Promise<string> {
  const names = Object.keys(inputs).flatMap((path) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  names.push("@mdi/js"); // ownIcons copies from it, out of the bundler's sight
  let text = "";
  for (const name of [...new Set(names)].sort()) {
    const files = (await readdir(`node_modules/${name}`)).filter((file) => /^licen[cs]e/i.test(file));
    if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
    text += `\n=== ${name} ===\n\n`;
    for (const file of files) text += await readFile(`node_modules/${name}/${file}`, "utf8");
  }
  return text;
}
