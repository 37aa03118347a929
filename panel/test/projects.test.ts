import assert from "node:assert/strict";
import { chown, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { desktop, phone, useRig } from "./support/rig.ts";
import { accessible, button, choose, dialog } from "./support/user.ts";

const rig = useRig();

for (const [name, size] of Object.entries({ desktop, phone })) {
  test(`on a ${name}, a project is added, given the network and removed`, async () => {
    const [folder, tools] = [join(rig.data, "..", name), join(rig.data, "..", `${name}-tools`)];
    for (const each of [folder, tools]) await mkdir(each);
    await writeFile(join(folder, "main.go"), "package main\n");
    if (process.getuid?.() === 0) await chown(folder, 60999, 60999); // whom root's commands run as

    const page = await rig.open(size);
    await page.goto(`${rig.url}#workspaces`);
    await button(page, "Add a project").click();
    await page.getByRole("textbox", { name: "Folder" }).fill(rig.data);
    await button(page, "Add").click();
    await page.getByText("which no command may see").waitFor();
    await accessible(page, "projects-add");
    await page.getByRole("textbox", { name: "Folder" }).fill(` "${folder}/" `);
    await button(page, "Add").click();

    await choose(page, `Actions for ${name}`, "Access");
    await page.getByRole("switch", { name: "Network" }).click();
    await page.getByRole("textbox", { name: "More folders to read" }).fill(`${tools}\n`);
    await accessible(page, "projects-access");
    await button(page, "Save").click();
    await choose(page, `Actions for ${name}`, "Defaults for new chats");
    await dialog(page, "Defaults for new chats").getByRole("switch", { name: "Web search" }).click();
    await button(page, "Save").click();
    await page.getByText("No web search").waitFor();
    await accessible(page, "projects");
    const saved = JSON.parse(await rig.cli("workspace", "show", name, "--json"));
    assert.deepEqual([saved.path, saved.noSearch, saved.access], [folder, true, { network: true, read: [tools] }]);

    await choose(page, `Actions for ${name}`, "New chat here");
    const notice = page.getByRole("link", { name: "Commands can use the network" });
    await notice.waitFor();
    await accessible(page, "projects-chat");
    await notice.click();
    await choose(page, `Actions for ${name}`, "Remove");
    await dialog(page, "Remove this project?").getByRole("button", { name: "Remove" }).click();
    await button(page, `Actions for ${name}`).waitFor({ state: "detached" });
    assert.equal(await readFile(join(folder, "main.go"), "utf8"), "package main\n");
  });
}
