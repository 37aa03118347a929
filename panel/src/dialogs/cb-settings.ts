import { mdiKeyboardOutline } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { getPreferences, putPreferences } from "../data/api.ts";
import { framed, throughIngress } from "../home/frame.ts";
import { type PageName, pages } from "../shell/pages.ts";
import { pageHref } from "../state/route.ts";
import { site } from "../state/site.ts";
import { chooseTheme, chosenTheme, themeColours, themes } from "../state/themes.ts";
import { Action } from "../ui/action.ts";
import { attempt } from "../ui/command.ts";
import { switchRow } from "../ui/controls.ts";
import { Modal } from "../ui/modal.ts";
import { icon } from "../ui/styles.ts";

/** The pages that apply here, each with what it is for. */
function further(): [PageName, string][] {
  const own: [PageName, string][] = [
    ["skills", "Teach Codex how you like things done"],
    ["plugins", "Skills that others have made"],
    ["mcp", "More tools, and the browser"],
    ["home", "What Codex changed, and what it may see"],
  ];
  const server: [PageName, string] = ["server", "Its plugins and configuration"];
  const devices: [PageName, string] = ["devices", "The browsers that are paired"];
  return [
    ...(site.attached ? [server] : own),
    ["notifications", "Hear of results and of chats that wait"],
    ...(throughIngress ? [] : [devices]),
    ["diagnostics", "The sandbox's checks, and bug reports"],
  ];
}

const label = (path: string, name: string, note: string) =>
  html`${icon(path)}<span class="grow">${name} <span class="note muted">${note}</span></span>`;

export const showSettings = (showShortcuts: () => unknown) => Object.assign(new Settings(), { showShortcuts }).show();

/** The ways to the other pages of settings, the theme, which is this browser's, and web search, which is everyone's. */
@customElement("cb-settings")
class Settings extends Modal {
  protected heading = "Settings";
  showShortcuts!: () => unknown;
  @state() private webSearch?: boolean;
  private readonly action = new Action(this);

  override firstUpdated() {
    super.firstUpdated();
    this.action.run(async () => {
      this.webSearch = (await getPreferences()).webSearch;
    });
  }

  private readonly setWebSearch = (webSearch: boolean) => {
    this.requestUpdate();
    this.action.run(async () => {
      await putPreferences({ webSearch });
      this.webSearch = webSearch;
    });
  };

  protected content() {
    const note =
      "Lets Codex search OpenAI's cache of the web, in every chat from its next turn. Live search is a switch on a chat or a task.";
    return html`
      <div class="further">
        ${further().map(([name, purpose]) => html`<a class="button" href=${pageHref(name)}>${label(pages[name].icon, pages[name].title, purpose)}</a>`)}
        <button @click=${() => attempt(this.showShortcuts)}>${label(mdiKeyboardOutline, "Keyboard shortcuts", "Do it all without the mouse")}</button>
      </div>
      ${site.attached ? nothing : html`<div class="search">${this.webSearch === undefined ? nothing : switchRow("Web search", note, this.webSearch, this.setWebSearch)}</div>`}
      ${this.action.alert}
      <fieldset class="small">
        <legend>Theme</legend>
        <div class="themes">${["", ...themes].map(theme)}</div>
      </fieldset>
    `;
  }

  static override styles = [
    ...Modal.styles,
    css`
      .body { gap: 20px; }
      dialog { width: 42rem; }
      .further { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 2px; margin: 0 -10px; }
      .further > * { gap: 12px; padding: 7px 10px; border: 0; border-radius: 10px; text-align: start; }
      .further .icon { width: 22px; height: 22px; color: var(--accent); }
      .note { font-weight: 400; }
      .search { min-height: 41px; }
      .themes { display: grid; grid-template-columns: repeat(auto-fill, minmax(5rem, 1fr)); gap: 10px; margin-top: 8px; }
      .themes label { position: relative; font-size: 0.8125rem; text-align: center; }
      .themes input { position: absolute; inset: 0; z-index: 1; width: 100%; height: 100%; opacity: 0; cursor: pointer; }
      .sample { display: flex; height: 52px; margin-bottom: 4px; overflow: hidden; border: 1px solid var(--line); border-radius: 10px; }
      .sample span {
        flex: 1; background: linear-gradient(var(--text) 0 0) 55% 14px / 40% 4px, linear-gradient(var(--accent) 0 0) 50% 26px / 32% 10px,
          linear-gradient(90deg, var(--page) 22%, var(--card) 0);
        background-repeat: no-repeat;
      }
      :checked + .sample { outline: 2px solid var(--accent); outline-offset: 2px; }
      :focus-visible + .sample { outline: 3px solid var(--text); }
    `,
  ];
}

function theme(name: string) {
  const style = (name: string) =>
    themeColours(name)
      .map((colour) => colour.join(":"))
      .join(";");
  return html`<label>
    <input type="radio" name="theme" .checked=${name === chosenTheme()} @change=${() => chooseTheme(name)} />
    <span class="sample">${(name ? [name] : ["Light", "Dark"]).map((shown) => html`<span .style=${style(shown)}></span>`)}</span>
    ${name || (framed ? "Home Assistant" : "System")}
  </label>`;
}
