import { mdiEyeOffOutline } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, query } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { findHideable, getRules, setExactLocation, setHidden, setUnasked } from "../data/house.ts";
import type { HomeRules, HomeThing } from "../data/schema";
import { Live } from "../state/live.ts";
import { Lookup } from "../state/lookup.ts";
import { capitalised, revealed } from "../text/format.ts";
import { Action } from "../ui/action.ts";
import { switchRow } from "../ui/controls.ts";
import { pageStyles } from "../ui/page.ts";
import { icon } from "../ui/styles.ts";

/** What may run unasked, other than domains. */
const readers: Record<string, [label: string, note: string]> = {
  packages: [
    "Automations outside the editor",
    "Those in packages and other YAML files can use !secret, and Codex would see the values.",
  ],
  snapshots: ["Camera snapshots", "Codex can send a picture from any camera that is not hidden to OpenAI."],
  templates: [
    "Templates",
    "A template can read every entity, secrets and coordinates too. While anything is hidden, each still asks.",
  ],
};

const domainName = (id: string) => capitalised(id.replaceAll("_", " "));

/** What is hidden from Codex, and what it may do without asking. */
@customElement("cb-house-rules")
export class HouseRules extends LitElement {
  @query("[type=search]") private box!: HTMLInputElement;
  /** Choices that the server has yet to confirm. */
  private readonly chosen = new Map<string, boolean>();
  private readonly rules = new Live(this, "home", getRules);
  private readonly saving = new Action(this);
  private readonly lookup = new Lookup(this, "", async (text) => (text ? findHideable(text) : undefined));

  private save(work: () => Promise<HomeRules>) {
    return this.saving.queue(async () => {
      this.rules.value = await work();
    });
  }

  private async saveChoice(id: string, on: boolean, send: () => Promise<HomeRules>) {
    this.chosen.set(id, on);
    this.requestUpdate();
    await this.save(send);
    if (this.chosen.get(id) === on) this.chosen.delete(id);
    this.requestUpdate();
  }

  private allow(id: string, on: boolean) {
    return this.saveChoice(id, on, () => setUnasked(id, on));
  }

  private hide(thing: HomeThing) {
    this.box.value = "";
    this.box.focus();
    this.lookup.ask("", 0);
    this.save(() => setHidden(thing, true));
  }

  private typed() {
    this.lookup.ask(this.box.value.trim());
  }

  override render() {
    const { value, standIn } = this.rules;
    const { error } = this.saving;
    return html`${standIn}${value ? [this.hiding(value), this.renderLocation(value), this.asking(value)] : nothing}
      ${error ? html`<cb-alert class="floating">The change was not saved. ${error}</cb-alert>` : nothing}`;
  }

  private hiding({ hidden }: HomeRules) {
    const { found, alert } = this.lookup;
    const offer = (thing: HomeThing) =>
      row(
        thing,
        html`<button aria-label="Hide ${thing.kind} ${thing.name}" @click=${() => this.hide(thing)}>${icon(mdiEyeOffOutline)}Hide</button>`,
      );
    const kept = (thing: HomeThing) =>
      row(
        thing,
        html`<button class="quiet" aria-label="Unhide ${thing.kind} ${thing.name}" @click=${() => this.save(() => setHidden(thing, false))}>Unhide</button>`,
      );
    return html`<section class="stack">
      <h2>Hidden from Codex</h2>
      <p class="muted small">
        What Codex reads goes to OpenAI. It cannot read or control what you hide, but a chat keeps what it has already read.
      </p>
      <input type="search" aria-label="Find something to hide" placeholder="Find an entity, area or domain" autocapitalize="none" @input=${this.typed} />
      ${alert}
      ${found?.length ? html`<ul class="list found" aria-label="Matches">${found.map(offer)}</ul>` : nothing}
      <p class="muted small" role="status" ?hidden=${found?.length !== 0}>Nothing else matches.</p>
      ${hidden.length ? html`<ul class="list" aria-label="Hidden">${hidden.map(kept)}</ul>` : html`<p class="muted small" ?hidden=${Boolean(found)}>Nothing is hidden.</p>`}
    </section>`;
  }

  private renderLocation({ exactLocation }: HomeRules) {
    const id = "exactLocation";
    const note = "While this is off, the positions of your home, zones and people are rounded to about 10\u00a0km.";
    const change = (on: boolean) => this.saveChoice(id, on, () => setExactLocation(on));
    return html`<section class="stack">
      <h2>Location</h2>
      <div class="card stack">${switchRow("Exact coordinates", note, this.chosen.get(id) ?? exactLocation, change)}</div>
    </section>`;
  }

  private asking({ choices, unasked }: HomeRules) {
    const isOn = (id: string) => this.chosen.get(id) ?? unasked.includes(id);
    const option = (id: string) =>
      html`<label class="option small">
        <input type="checkbox" .checked=${live(isOn(id))} @change=${() => this.allow(id, !isOn(id))} />${domainName(id)}
      </label>`;
    return html`<section class="stack">
        <h2 id="unasked">Control without asking</h2>
        <p class="muted small">
          This holds for scheduled tasks too. Locks, alarm panels, doors, gates, valves, scenes, scripts and automations always ask.
        </p>
        <div class="card domains" role="group" aria-labelledby="unasked">${choices.filter((id) => !readers[id]).map(option)}</div>
      </section>
      <section class="stack">
        <h2>Read without asking</h2>
        <div class="card stack">
          ${Object.entries(readers).map(([id, [label, note]]) => switchRow(label, note, isOn(id), (on) => this.allow(id, on)))}
        </div>
      </section>`;
  }

  static override styles = [
    pageStyles,
    css`
      :host { display: flex; flex-direction: column; gap: 16px; }
      .list > * { padding-block: 8px; }
      .found { box-shadow: var(--shadow); }
      .domains { display: grid; grid-template-columns: repeat(auto-fill, minmax(8.5rem, 1fr)); gap: 2px; padding: 8px; }
    `,
  ];
}

const row = ({ kind, id, name }: HomeThing, button: unknown) =>
  html`<li class="row small">
    <span class="grow">
      <span class="name plain">${kind === "domain" ? domainName(id) : revealed(name)}</span>
      <span class="note muted plain">${{ entity: id, area: "Everything in this area", domain: "Every entity of this domain" }[kind]}</span>
    </span>
    ${button}
  </li>`;
