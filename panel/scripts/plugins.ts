// What keeps the first load small, and in one piece.
import { readFile } from "node:fs/promises";
import { dirname, relative, resolve } from "node:path";
import * as icons from "@mdi/js";
import type { Plugin } from "esbuild";

/** Gives each module its own copy of the icons that it names. As one module, every page's would be in the first load. */
export const ownIcons: Plugin = {
  name: "own-icons",
  setup(build) {
    build.onResolve({ filter: /^@mdi\/js$/ }, ({ importer }) => ({
      namespace: "icons",
      path: relative(".", importer),
    }));
    build.onLoad({ filter: /./, namespace: "icons" }, async ({ path }) => {
      const words = new Set((await readFile(path, "utf8")).match(/\bmdi\w+/g));
      const named = Object.entries(icons).filter(([name]) => words.has(name));
      return { contents: named.map(([name, shape]) => `export const ${name} = "${shape}";`).join("\n") };
    });
  },
};

/**
 * esbuild makes a chunk for each set of entry points that share a module. With every lazy module made to import the
 * main one, which has run by then, all that the main one needs is shared by the same set.
 */
export const oneFirstChunk = (main: string): Plugin => ({
  name: "one-first-chunk",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path, importer }) =>
      kind === "dynamic-import" && !importer.includes("node_modules")
        ? { namespace: "lazy", path: relative(".", resolve(dirname(importer), path)) }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `import "./${main}"; export * from "./${path}";`,
      resolveDir: resolve("."),
    }));
  },
});
