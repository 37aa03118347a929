import assert from "node:assert/strict";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, dialog, eventually, picker } from "./support/user.ts";

const rig = useRig({ signIn: false });
const inWorkspaces = (path: string) => join(rig.data, "workspaces", path);
const skill = (name: string, description: string) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nSteps of ${name}.\n`;
const rows = (page: Page, name: string) => page.getByRole("list", { name }).getByRole("listitem");
const hostile = `<img src=x onerror="throw 1">`;

async function put(path: string, text: string) {
  await mkdir(dirname(inWorkspaces(path)), { recursive: true });
  await writeFile(inWorkspaces(path), text);
}

async function visit(hash: string) {
  const page = await rig.open();
  await page.goto(`${rig.url}#${hash}`);
  return page;
}

async function accessibleAtBothSizes(page: Page, screen: string) {
  for (const { viewport } of [phone, desktop]) {
    await page.setViewportSize(viewport);
    await accessible(page, screen);
  }
}

test("instructions are written, guarded against a conflict, and restored", async () => {
  const page = await visit("skills");
  await button(page, "Write Global instructions").click();
  await page.getByRole("textbox").fill("Answer in Dutch.\nKeep it short.");
  await page.keyboard.press("Escape");
  await dialog(page, "Discard your changes?").getByRole("button", { name: "Cancel" }).click();
  await button(page, "Save").click();
  await page.getByText("Answer in Dutch.").waitFor();

  await button(page, "Edit Global instructions").click();
  await page.getByRole("textbox").fill("Answer in Frisian.\nKeep it short.");
  await rig.cli("instructions", "set", "Answer in Danish.\nKeep it short.");
  await page.keyboard.press("Control+S");
  await page.getByText("What it says now").click();
  await page.getByRole("dialog").getByText("Answer in Danish.").waitFor();
  await accessibleAtBothSizes(page, "instructions-conflict");
  await button(page, "Replace it with mine").click();
  await page.getByText("Answer in Frisian.").waitFor();

  await button(page, "Earlier versions of Global instructions").click();
  await page.getByRole("radio").last().check();
  await page.locator(".added", { hasText: "Answer in Dutch." }).waitFor();
  await accessibleAtBothSizes(page, "instructions-earlier");
  await button(page, "Restore").click();
  await eventually(() => rig.cli("instructions", "show"), "Answer in Dutch.\nKeep it short.");
});

test("a skill is made, mended, switched off and deleted", async () => {
  const folder = "Küche #1/.agents/skills";
  await put(`${folder}/notes/SKILL.md`, "# Notes\n");
  await put(`${folder}/markup/SKILL.md`, skill("markup", hostile));
  const page = await visit("skills");
  await picker(page, "Workspace").selectOption("Küche #1");
  await page.getByText(hostile).waitFor();

  await button(page, "New skill").click();
  await page.getByLabel("Name").fill("Weekly report");
  await page.getByLabel("Steps").fill("Count the lamps.");
  await button(page, "Save").click();
  await page.getByRole("alert").waitFor();
  await page.getByLabel("When to use it").fill("When I ask how the week went");
  await accessibleAtBothSizes(page, "skill-new");
  await button(page, "Save").click();
  await rows(page, "Skills").getByText("weekly-report").waitFor();
  assert.match(
    await readFile(inWorkspaces(`${folder}/weekly-report/SKILL.md`), "utf8"),
    /week went\n---\n\nCount the lamps/,
  );
  await accessibleAtBothSizes(page, "skills");

  await page.getByRole("button", { name: /^notes Broken SKILL.md must begin/ }).click();
  await page.getByRole("textbox", { name: "SKILL.md" }).fill(skill("notes", "Mended"));
  await button(page, "Save").click();
  await rows(page, "Skills").getByText("Mended").waitFor();
  await page.getByRole("switch", { name: "Use notes" }).click();
  await eventually(async () => /notes +off/.test(await rig.cli("skill", "list", "--workspace", "Küche #1")), true);
  await choose(page, "Actions for markup", "Delete");
  await button(page, "Delete").click();
  await eventually(() => rows(page, "Skills").count(), 2);
  await page.reload();
  assert.equal(await page.getByRole("switch", { name: "Use notes" }).isChecked(), false);
});

test("a plugin is found, reviewed, installed, updated, switched off and removed", async () => {
  const plugins = Array.from({ length: 120 }, (_, n) => ({
    name: `filler-${n}`,
    source: "./other",
    description: "Fills the page.",
  }));
  const garden = {
    name: "garden",
    source: "./garden",
    category: "Home",
    description: "Plans the watering by the weather.",
  };
  await put(
    "default/shop/.agents/plugins/marketplace.json",
    JSON.stringify({ name: "Shop", plugins: [...plugins, garden] }),
  );
  await put("default/shop/other/README.md", "");
  await put("default/shop/garden/skills/water/SKILL.md", skill("water", "When the beds are dry") + hostile);
  await put("default/shop/garden/.mcp.json", `{"mcpServers": {"pump": {"command": "pump"}}}`);
  const page = await visit("plugins");
  await button(page, "Add a repository").waitFor();
  await accessibleAtBothSizes(page, "plugins-empty");
  await button(page, "Add a repository").click();
  await page.getByLabel("Address").fill("not an address");
  await button(page, "Add").click();
  await page.getByRole("alert").waitFor();
  await button(page, "Cancel").click();
  await button(page, "Add a folder").click();
  await page.getByRole("textbox", { name: "Folder" }).fill("shop");
  await accessible(page, "plugins-folder");
  await button(page, "Add").click();

  await eventually(() => rows(page, "Catalogue").count(), 50);
  await rows(page, "Catalogue").last().scrollIntoViewIfNeeded();
  await eventually(() => rows(page, "Catalogue").count(), 100);
  await page.getByRole("searchbox", { name: "Search plugins" }).fill("WEATHER");
  await eventually(() => rows(page, "Catalogue").count(), 1);
  await rows(page, "Catalogue").getByRole("button").click();
  await page.getByText("$garden:water").click();
  await page.getByText(hostile).first().waitFor();
  await page.getByText("MCP servers: pump").waitFor();
  await accessibleAtBothSizes(page, "plugin-review");
  await button(page, "Install").click();
  await rows(page, "Catalogue").getByText("Installed").waitFor();

  await put("default/shop/garden/skills/water/SKILL.md", skill("water", "In a drought"));
  await button(page, "Refresh Shop").click();
  await page.getByText("Update available").waitFor();
  await accessibleAtBothSizes(page, "plugins");
  await choose(page, "Actions for garden", "Review the update");
  await page.getByText("In a drought").waitFor();
  await button(page, "Update").click();
  await page.getByText("Update available").waitFor({ state: "hidden" });
  await page.getByRole("switch", { name: "Use garden" }).click();
  await eventually(async () => /garden@shop +off/.test(await rig.cli("plugin", "list")), true);
  for (const title of ["Shop", "garden"]) {
    await choose(page, `Actions for ${title}`, "Remove");
    await button(page, "Remove").click();
  }
  await page.getByRole("heading", { name: "Add a marketplace" }).waitFor();
});
