import { mdiPlus } from "@mdi/js";
import { html, nothing } from "lit";
import { addChannel, removeChannel } from "../data/notices.ts";
import type { DestinationKind, NoticeDestination } from "../data/schema";
import { ask } from "../ui/cb-form.ts";
import { icon } from "../ui/styles.ts";
import { kinds } from "./kinds.ts";

const field = (name: string, label: string, note: string, { required = true, placeholder = "" } = {}) =>
  html`<div>
    <label>${label}
      <input name=${name} ?required=${required} placeholder=${placeholder} aria-describedby="${name}-note"
        autocomplete="off" autocapitalize="none" spellcheck="false" />
    </label>
    <p id="${name}-note" class="note muted">${note}</p>
  </div>`;

const secrets = {
  ntfy: () => [
    field("url", "Topic address", "On a public server, anyone who guesses the topic can read it. Choose a long one.", {
      placeholder: "https://ntfy.sh/your-topic",
    }),
    field("token", "Access token (optional)", "For a protected topic: a token, or user:password.", { required: false }),
  ],
  pushover: () => [
    field("user", "User key", "It is on your dashboard at pushover.net."),
    field("token", "Application token", "Create an application there to get one."),
  ],
  discord: () => [
    field("url", "Webhook address", "In the Discord channel's settings, under Integrations, choose Copy Webhook URL."),
  ],
} satisfies Partial<Record<DestinationKind, () => unknown>>;

export type ChannelKind = keyof typeof secrets;
export const channelKinds = Object.keys(secrets) as ChannelKind[];

/** Asks for a new channel, or for new secrets for the one with this name. */
export function editChannel(kind: ChannelKind, name = "") {
  const naming = { required: false, placeholder: kind };
  return ask({
    heading: name ? `Replace ${name}` : `Add ${kinds[kind].label}`,
    body: html`${secrets[kind]()}
      ${name ? nothing : field("name", "Name (optional)", "Only the name and the server are shown again.", naming)}`,
    verb: name ? "Replace" : "Add",
    submit: (value) =>
      addChannel({
        kind,
        name: name || value("name"),
        url: value("url"),
        token: value("token"),
        user: value("user"),
        replace: name !== "",
      }),
  });
}

export const addButtons = html`<div class="row wrap">
  ${channelKinds.map((kind) => {
    const { label } = kinds[kind];
    return html`<button aria-label="Add ${label}" @click=${() => editChannel(kind)}>${icon(mdiPlus)}${label}</button>`;
  })}
</div>`;

export const confirmRemoval = ({ id, name }: NoticeDestination) =>
  ask({
    heading: `Remove ${name}?`,
    body: html`<p>Its secrets are forgotten. Tasks that send notices to it keep running, but those notices fail.</p>`,
    verb: "Remove",
    dangerous: true,
    submit: () => removeChannel(id),
  });
