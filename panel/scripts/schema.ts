// Generates the panel's types from the API's description.
import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

const description = await readFile("../docs/openapi.json", "utf8");
const $defs = JSON.parse(description.replaceAll("#/components/schemas/", "#/$defs/")).components.schemas;
const types = await compile({ type: "object", $defs }, "Schemas", {
  bannerComment: "// Generated from docs/openapi.json by `npm run types`.",
  unreachableDefinitions: true,
  additionalProperties: false,
});
await writeFile("src/data/schema.d.ts", types);
