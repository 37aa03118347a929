import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { configure, destinations, overview } from "../data/notices.ts";
import type { NoticeOverview, NoticeSettings } from "../data/schema";
import { Live } from "../state/live.ts";
import { pageHref } from "../state/route.ts";
import { capitalised } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";
import { switchRow } from "../ui/controls.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import "./cb-destination.ts";
import "./cb-destinations.ts";
import type { DestinationPicker } from "./cb-destinations.ts";
import { addButtons } from "./channel-form.ts";
import { deliveryLine } from "./deliveries.ts";

const delays = [0, 30, 120, 600];
const firstDeliveries = 8;
const allowNote = "With it, an administrator can allow a short request from the phone. Without, only decline it.";

function delayLabel(seconds: number) {
  if (!seconds) return "At once";
  return seconds % 60 ? `After ${seconds} s` : `After ${seconds / 60} min`;
}

/** Where notices can go, who hears of a waiting request, and what became of the last notices. */
@customElement("cb-notices")
export class Notices extends LitElement {
  @property({ attribute: false }) addon = false;
  /** The settings as last chosen here, until the server has them. */
  @state() private chosen?: NoticeSettings;
  @state() private allDeliveries = false;
  private readonly saving = new Action(this);
  private readonly overview = new Live(this, "notices", overview);
  private readonly destinations = new Live(this, "destinations", destinations);

  private async save(next: NoticeSettings) {
    this.chosen = next;
    await this.saving.queue(async () => {
      const settings = await configure(next);
      if (this.overview.value) this.overview.value.settings = settings;
    });
    if (this.chosen === next) this.chosen = undefined;
  }

  override render() {
    const now = this.overview.value;
    const settings = this.chosen ?? now?.settings;
    return pageFrame(
      "Notifications",
      html`
        ${this.overview.standIn}
        ${now && settings ? [this.outage(now), this.places(), this.waiting(settings), this.deliveries(now), this.home(now, settings)] : nothing}
        ${this.saving.error ? html`<cb-alert class="floating">The change was not saved. ${this.saving.error}</cb-alert>` : nothing}
      `,
    );
  }

  private outage({ home }: NoticeOverview) {
    if (!home?.cause) return nothing;
    const verdict = home.state === "refused" ? "refused the connection" : "cannot be reached";
    return html`<cb-alert>Home Assistant ${home.address ? `at ${home.address}` : ""} ${verdict}. ${capitalised(home.cause)}.</cb-alert>`;
  }

  private places() {
    const all = this.destinations.value ?? [];
    const phoneless = all.some(({ kind }) => kind === "list") && !all.some(({ kind }) => kind === "phone");
    return html`<section class="stack">
      <h2>Destinations</h2>
      <p class="muted small">
        Each <a href=${pageHref("scheduled")}>scheduled task</a> chooses among these.
        ${phoneless ? "A phone appears here once it has Home Assistant's companion app." : ""}
      </p>
      ${this.destinations.alert}
      <ul class="list" aria-label="Destinations" ?hidden=${!all.length}>
        ${repeat(
          all,
          ({ id }) => id,
          (destination) => html`<li><cb-destination .destination=${destination}></cb-destination></li>`,
        )}
      </ul>
      ${addButtons}
    </section>`;
  }

  private waiting(settings: NoticeSettings) {
    const pick = (event: Event) => this.save({ ...settings, waiting: (event.target as DestinationPicker).value ?? {} });
    const delay = (event: Event) =>
      this.save({ ...settings, delay: Number((event.target as HTMLSelectElement).value) });
    const toPhone = this.destinations.value?.some(
      ({ id, kind }) => kind === "phone" && settings.waiting.to?.includes(id),
    );
    const offered = [...new Set([...delays, settings.delay])].sort((a, b) => a - b);
    return html`<section class="stack" ?hidden=${!this.destinations.value?.length}>
      <h2>When Codex waits for you</h2>
      <p class="muted small">Choose who is told when a chat needs an approval or an answer and no panel is open.</p>
      <div class="card stack">
        <cb-destinations .value=${live(settings.waiting)} @change=${pick} textLabel="Include the request"
          textNote="It may show on a lock screen, and passes through the service that delivers it. ${toPhone ? allowNote : ""}"
        ></cb-destinations>
        <div class="stack" ?hidden=${!settings.waiting.to?.length}>
          ${switchRow("Even while a panel is open", "For a tab that stays open all day.", settings.always, (always) => this.save({ ...settings, always }))}
          <label class="row small"><span class="name grow">Send</span>
            <select @change=${delay}>
              ${offered.map((seconds) => html`<option value=${seconds} .selected=${live(seconds === settings.delay)}>${delayLabel(seconds)}</option>`)}
            </select>
          </label>
        </div>
      </div>
    </section>`;
  }

  private deliveries({ deliveries }: NoticeOverview) {
    if (!deliveries.length) return nothing;
    const shown = deliveries.filter(
      ({ status }, i) => this.allDeliveries || i < firstDeliveries || status === "failed",
    );
    const nameOf = (id: string) => this.destinations.value?.find((known) => known.id === id)?.name ?? id;
    const showAll = () => {
      this.allDeliveries = true;
    };
    return html`<section class="stack">
      <h2>Recent notices</h2>
      <ul class="list" aria-label="Recent notices">${shown.map((delivery) => deliveryLine(delivery, nameOf(delivery.to)))}</ul>
      <button class="quiet more" ?hidden=${shown.length === deliveries.length} @click=${showAll}>Show all ${deliveries.length}</button>
    </section>`;
  }

  private home({ home, sensors }: NoticeOverview, settings: NoticeSettings) {
    const connection = home
      ? html`<p class="small plain">${capitalised(home.state)}${home.address ? html` <span class="muted">${home.address}</span>` : nothing}</p>
          ${switchRow("Status sensors", "Readiness, running turns, waiting requests, the last task's outcome and usage.", settings.sensors, (sensors) => this.save({ ...settings, sensors }))}
          <details class="small" ?hidden=${!settings.sensors}>
            <summary class="muted">Entity ids</summary>
            ${sensors.map((id) => html`<p><code class="plain">${id}</code></p>`)}
          </details>`
      : html`<p class="muted small">
          Not connected. For its phones, sensors and triggers, start <code>codex-bridge serve</code> with <code class="flag">--home-url</code>, and an
          administrator's long-lived access token in <code class="plain">CODEX_BRIDGE_HOME_TOKEN</code>.
        </p>`;
    return html`<section class="stack">
        <h2>Home Assistant</h2>
        <div class="card stack">${connection}</div>
      </section>
      <section class="stack">
        <h2>Links in notices</h2>
        <div class="card row small">
          <p class="grow plain">${settings.address || (this.addon ? "Home Assistant's own address" : "This server's own address")}</p>
          <button aria-label="Change the address for links" @click=${() => this.editAddress(settings)}>Change</button>
        </div>
      </section>`;
  }

  private editAddress(settings: NoticeSettings) {
    const note = this.addon
      ? "Where ntfy, Pushover and Discord lead you to open Home Assistant. The companion app needs none."
      : "Where your other devices reach this server. Each must be paired at that address.";
    ask({
      heading: "Address for links",
      body: html`<p>${note} Leave it empty for automatic.</p>
        <label>Address<input name="address" inputmode="url" autocapitalize="none" .value=${settings.address} placeholder=${location.origin} /></label>`,
      verb: "Save",
      submit: (field) => configure({ ...settings, address: field("address") }),
    });
  }

  static override styles = [
    pageStyles,
    css`
      .top { align-items: start; }
      .top a { color: inherit; }
    `,
  ];
}
