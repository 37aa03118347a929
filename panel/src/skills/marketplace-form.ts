import { html } from "lit";
import { listWorkspaces } from "../data/api.ts";
import { addMarketplace } from "../data/skills.ts";
import { ask } from "../ui/cb-form.ts";

export const addRepository = () =>
  ask({
    heading: "Add a repository",
    body: html`<label>Address<input name="address" required autofocus autocomplete="off" autocapitalize="off" spellcheck="false" placeholder="owner/name" /></label>
      <p class="muted">A public repository on GitHub, GitLab or Gitea, or a link to a .zip or .tar.gz archive. A large one can take a few minutes.</p>`,
    verb: "Add",
    submit: (field) => addMarketplace({ address: field("address") }),
  });

export async function addFolder() {
  const workspaces = await listWorkspaces();
  return ask({
    heading: "Add a folder",
    body: html`<fieldset>
        <legend>Workspace</legend>
        ${workspaces.map(({ name }, i) => html`<label class="option"><input type="radio" name="workspace" value=${name} ?checked=${i === 0} />${name}</label>`)}
      </fieldset>
      <label>Folder<input name="folder" autocomplete="off" autocapitalize="off" spellcheck="false" placeholder="The workspace's top" /></label>
      <p class="muted">It holds <code>.agents/plugins/marketplace.json</code>, or is one plugin. It is copied now, and again when you refresh it.</p>`,
    verb: "Add",
    submit: (field) => addMarketplace({ workspace: field("workspace"), folder: field("folder") }),
  });
}
