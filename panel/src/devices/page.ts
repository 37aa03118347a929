import { mdiLinkOff, mdiPencilOutline, mdiQrcode } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { hostStatus, listDevices, nameDevice, newLink, revokeDevice } from "../data/devices.ts";
import type { Device, HostStatus } from "../data/schema";
import type { View } from "../shell/pages.ts";
import { Live } from "../state/live.ts";
import { date } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";
import { actionsButton } from "../ui/cb-menu.ts";
import { attempt } from "../ui/command.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";
import "./cb-link.ts";

export const view: View = () => html`<cb-devices></cb-devices>`;

const nameOf = ({ name }: Device) => name || "Browser";

/** The browsers that are paired with this computer. */
@customElement("cb-devices")
export class Devices extends LitElement {
  private readonly live = new Live(this, "devices", () => Promise.all([listDevices(), hostStatus()]));

  override render() {
    const [devices = [], host] = this.live.value ?? [];
    return pageFrame(
      "Devices",
      html`
      ${this.live.standIn}
      <div class="row wrap">
        <div class="grow lead"><h2>Paired browsers</h2><p class="muted small">Each has full use of Codex on this computer.</p></div>
        <button class="primary" @click=${() => attempt(pair)}>${icon(mdiQrcode)}Pair a device</button>
      </div>
      ${devices.length ? html`<ul class="list">${devices.map(entry)}</ul>` : nothing}
      ${host ? computer(host) : nothing}
    `,
    );
  }

  static override styles = [
    pageStyles,
    css`
      .lead { min-width: 12rem; }
    `,
  ];
}

async function pair() {
  await ask({ heading: "Pair a device", body: html`<cb-link .link=${await newLink()}></cb-link>` });
}

function entry(device: Device) {
  const rename = () =>
    ask({
      heading: "Rename device",
      body: html`<input name="name" aria-label="Name" value=${nameOf(device)} maxlength="64" required autofocus />`,
      verb: "Rename",
      submit: (field) => nameDevice(device.id, field("name")),
    });
  const revoke = () =>
    ask({
      heading: `Unpair ${nameOf(device)}?`,
      body: html`<p>${device.current ? "This browser" : "It"} is shut out at once, and needs a new link to come back.</p>`,
      verb: "Unpair",
      dangerous: true,
      submit: () => revokeDevice(device.id),
    });
  return html`<li class="row">
    <div class="grow">
      <h3 class="row wrap">${nameOf(device)}${device.current ? html`<span class="tag">This browser</span>` : nothing}</h3>
      <p class="muted small plain">Paired on ${date(device.pairedAt)} at ${device.host}</p>
    </div>
    ${actionsButton(nameOf(device), () => [
      { name: "rename", label: "Rename", icon: mdiPencilOutline, run: rename },
      { name: "unpair", label: "Unpair", icon: mdiLinkOff, run: revoke },
    ])}
  </li>`;
}

function computer({ fingerprint, noPairing, tunnel, tunnelFault }: HostStatus) {
  return html`<section class="stack small">
    <h2>This computer</h2>
    ${noPairing ? html`<cb-alert>Pairing is off, so anyone who can connect has full use of Codex.</cb-alert>` : nothing}
    <p>Its fingerprint is <code class="plain">${fingerprint}</code>. Codex Bridge prints the same when it starts.</p>
    ${tunnelFault ? html`<cb-alert>The tunnel is down: ${tunnelFault}. Codex Bridge keeps trying.</cb-alert>` : nothing}
    ${tunnel && !tunnelFault ? html`<p class="good">The tunnel is up.</p>` : nothing}
  </section>`;
}
