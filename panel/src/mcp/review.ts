// What a person is shown of a package before it may run.

import { html } from "lit";
import { addServer, changeServer } from "../data/mcp.ts";
import type { WorkerPackage, WorkerRevision } from "../data/schema";
import { go, pageHref } from "../state/route.ts";
import { ask } from "../ui/cb-form.ts";
import { type Fact, factList } from "../ui/controls.ts";

export const revisionFacts = ({ source, command, digest }: WorkerRevision, limits: string): Fact[] => [
  ["Source", source],
  ["Command", html`<code>${command}</code>`],
  ["Digest", html`<code>${digest}</code>`],
  ["Access", limits],
];

export function reviewToAdd({ id, name, revisions: [newest] }: WorkerPackage, limits: string) {
  if (!newest) return;
  ask({
    heading: `Add ${name}`,
    body: html`${factList(revisionFacts(newest, limits))}
      <label>Name<input name="name" value=${id} required autocapitalize="none" spellcheck="false" /></label>
      <p class="muted">It starts paused, with every tool denied.</p>`,
    verb: "Add",
    async submit(field, requestId) {
      const added = await addServer({ requestId, name: field("name"), package: id, digest: newest.digest });
      go(pageHref("mcp", added.name));
    },
  });
}

export const reviewToSwitch = (server: string, revision: WorkerRevision, limits: string) =>
  ask({
    heading: `Use revision ${revision.id}`,
    body: html`${factList(revisionFacts(revision, limits))}
      <p class="muted">The server is paused, with every tool denied, until you have looked at its tools again.</p>`,
    verb: "Use this revision",
    submit: () => changeServer(server, { digest: revision.digest }),
  });
