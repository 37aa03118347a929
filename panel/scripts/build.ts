// Bundles src/ into dist/: index.html, and content-hashed files under assets/.
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { relative } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.ts";
import { oneFirstChunk, ownIcons } from "./plugins.ts";

await rm("dist/assets", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.ts", "src/page.css", "src/icon.svg"],
  outdir: "dist/assets",
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  loader: { ".svg": "copy" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: ["es2022", "safari16.4"],
  plugins: [ownIcons, oneFirstChunk("src/main.ts")],
  metafile: true,
});

await writeFile("dist/licences.txt", await licencesOf(metafile));

// What pdf.js fetches by name: its worker, image decoders that need no WebAssembly,
// and the character maps of East Asian documents.
const pdfjs = "node_modules/pdfjs-dist";
const kit = `dist/assets/pdfjs-${JSON.parse(await readFile(`${pdfjs}/package.json`, "utf8")).version}`;
await mkdir(kit);
for (const [folder, wanted] of Object.entries({
  "legacy/build": /^pdf\.worker\.min\.mjs$/,
  wasm: /_nowasm_|JBIG2|OPENJPEG/,
  cmaps: /./,
})) {
  for (const name of await readdir(`${pdfjs}/${folder}`)) {
    if (wanted.test(name)) await copyFile(`${pdfjs}/${folder}/${name}`, `${kit}/${name}`);
  }
}

let page = await readFile("src/index.html", "utf8");
for (const [output, { entryPoint, inputs, imports }] of Object.entries(metafile.outputs)) {
  const source = entryPoint ?? Object.keys(inputs)[0] ?? "";
  page = page.replace(`"${relative("src", source)}"`, `"${relative("dist", output)}"`);
  if (source !== "src/main.ts") continue;
  const links = imports
    .filter(({ kind }) => kind === "import-statement")
    .map(({ path }) => `<link rel="modulepreload" href="${relative("dist", path)}" />`);
  page = page.replace("</head>", `${links.join("")}</head>`);
}
await writeFile("dist/index.html", page);
