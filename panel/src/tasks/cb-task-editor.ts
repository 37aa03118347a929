import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { effortChoices, findModel, modeChoices, modelChoices } from "../composer/choices.ts";
import { failedWith, listWorkspaces, newRequestId } from "../data/api.ts";
import type { Chat, Mode, Model, TaskEntity, TaskPolicy } from "../data/schema";
import { createTask, getTask, listEntities, listTasks, replaceTask } from "../data/tasks.ts";
import { switchRow } from "../ui/controls.ts";
import "../notices/cb-destinations.ts";
import type { DestinationPicker } from "../notices/cb-destinations.ts";
import { go, pageHref } from "../state/route.ts";
import { Action } from "../ui/action.ts";
import type { Choice } from "../ui/cb-picker.ts";
import { pageFrame, pageStyles } from "../ui/page.ts";
import { loading } from "../ui/styles.ts";
import "./cb-repeat.ts";
import type { RepeatEditor } from "./cb-repeat.ts";
import { confirmMerge } from "./conflict-dialog.ts";
import { deleteDraft, loadDraft, storeDraft, type TaskDraft } from "./draft.ts";
import { choiceField, fieldStyles, numberField, pair, textArea, textField } from "./fields.ts";
import { type Change, type Form, formOf, specOf } from "./form.ts";
import { homeFields } from "./home-fields.ts";
import { listChangedFields, mergeForms } from "./merge.ts";
import { takeSeed } from "./seed.ts";

const policies: [TaskPolicy, string][] = [
  ["never", "Never"],
  ["problems", "On problems"],
  ["findings", "On problems and findings"],
  ["always", "After every run"],
];

const options = <T extends string>(choices: Choice[]) =>
  choices.map(({ value, name, long }): [T, string] => [value as T, long ?? name]);

/** Makes a task, or with an id changes one. */
@customElement("cb-task-editor")
export class TaskEditor extends LitElement {
  @property() taskId = "";
  @property({ attribute: false }) models: Model[] = [];
  @property({ attribute: false }) chats: Chat[] = [];
  @property({ type: Boolean }) homeTools = false;
  @state() private draft?: TaskDraft;
  /** What the editor would show without the stored draft. It is set only if one was restored. */
  @state() private pristineDraft?: TaskDraft;
  @state() private renderKey = 0;
  @state() private entities: TaskEntity[] = [];
  private known = { home: false, usesHome: false, today: "", workspaces: [] as string[], chatTitle: "" };
  private readonly action = new Action(this);
  private readonly requestId = newRequestId();

  override firstUpdated() {
    this.action.run(async () => {
      const { origin, ...seed } = takeSeed();
      const [task, list, workspaces] = await Promise.all([
        this.taskId ? getTask(this.taskId) : undefined,
        listTasks(),
        listWorkspaces(),
      ]);
      const workspace = this.chats.find(({ id }) => id === origin)?.workspace ?? "default";
      const form = formOf(task ?? { workspace, ...seed });
      const pristineDraft = { id: newRequestId(), version: task?.version, baseForm: form, form };
      const storedDraft = Object.keys(seed).length ? undefined : loadDraft(this.taskId);
      this.pristineDraft = storedDraft && pristineDraft;
      this.openDraft(storedDraft ?? pristineDraft);
      const shownForm = storedDraft?.form ?? form;
      this.known = {
        home: list.home,
        usesHome: Boolean(shownForm.cause !== "none" || shownForm.automations || shownForm.camera),
        today: list.now.slice(0, 10),
        workspaces: workspaces.map(({ name }) => name),
        chatTitle: task?.problem && !task.chatTitle ? "A deleted chat" : (task?.chatTitle ?? ""),
      };
    });
  }

  /** Shows draft. The fields take their values once, so they are rendered anew. */
  private openDraft(draft: TaskDraft) {
    this.draft = draft;
    this.renderKey += 1;
  }

  private readonly change: Change = (part) => {
    if (!this.draft) return;
    this.draft = { ...this.draft, form: { ...this.draft.form, ...part } };
    this.persistDraft(this.draft);
    this.action.clear();
  };

  private persistDraft(draft: TaskDraft) {
    if (listChangedFields(draft.baseForm, draft.form).length) storeDraft(this.taskId, draft);
    else deleteDraft(this.taskId, draft.id);
  }

  private discardDraft() {
    if (this.draft) deleteDraft(this.taskId, this.draft.id);
  }

  private async saveDraft(draft: TaskDraft): Promise<void> {
    const spec = specOf(draft.form, draft.baseForm.dailyCap);
    try {
      const { id } = await (this.taskId
        ? replaceTask(this.taskId, { ...spec, version: draft.version })
        : createTask(this.requestId, spec));
      this.discardDraft();
      go(pageHref("scheduled", id));
    } catch (error) {
      if (!failedWith(error, "changed")) throw error;
      await this.resolveConflict(draft);
    }
  }

  private async resolveConflict({ id, baseForm, form }: TaskDraft) {
    const remoteTask = await getTask(this.taskId);
    const remoteForm = formOf(remoteTask);
    if (!(await confirmMerge(baseForm, form, remoteForm))) return;
    const merged = {
      id,
      version: remoteTask.version,
      baseForm: remoteForm,
      form: mergeForms(baseForm, form, remoteForm),
    };
    this.openDraft(merged);
    this.persistDraft(merged);
    await this.saveDraft(merged);
  }

  private save(event: SubmitEvent, draft: TaskDraft) {
    event.preventDefault();
    this.action.run(() => this.saveDraft(draft));
  }

  private renderRestoredNote() {
    const { pristineDraft } = this;
    if (!pristineDraft) return nothing;
    const discardChanges = () => {
      this.discardDraft();
      this.pristineDraft = undefined;
      this.openDraft(pristineDraft);
      this.action.clear();
    };
    return html`<div class="row card restored">
      <p class="grow small" role="status">Your unsaved changes were restored.</p>
      <button type="button" @click=${discardChanges}>Discard them</button>
    </div>`;
  }

  /** Suggestions are a help, and an id can be typed without them. */
  private async suggest() {
    if (!this.entities.length) this.entities = await listEntities().catch(() => []);
  }

  private destination({ workspace, chat }: Form) {
    const chats = new Map(
      this.chats.filter(({ title, archived }) => title && !archived).map(({ id, title }) => [id, title]),
    );
    if (chat && !chats.has(chat)) chats.set(chat, this.known.chatTitle || "Its chat");
    const workspaces = new Set([...this.known.workspaces, workspace || "default"]);
    const choices: [string, string][] = [
      ...[...workspaces].map((name): [string, string] => [`w${name}`, `A new chat in the workspace ${name}`]),
      ...[...chats].map(([id, title]): [string, string] => [`c${id}`, `Continue “${title}”`]),
    ];
    const set = (choice: string) =>
      this.change({ workspace: "", chat: "", [choice.startsWith("w") ? "workspace" : "chat"]: choice.slice(1) });
    return choiceField("Where", chat ? `c${chat}` : `w${workspace}`, choices, set);
  }

  private notifications({ notify = "never", destinations }: Form) {
    const note =
      notify === "problems" || notify === "findings"
        ? "A problem that goes on is told once. A run with nothing to report is silent."
        : "";
    const picked = (event: Event) => this.change({ destinations: (event.target as DestinationPicker).value });
    return html`${choiceField("Notify me", notify, policies, (notify) => this.change({ notify }), note)}
      ${notify === "never" ? nothing : html`<cb-destinations .value=${destinations} @change=${picked}></cb-destinations>`}`;
  }

  private advanced({
    mode = "observe",
    model = "",
    effort = "",
    limitSeconds,
    catchUp = false,
    noHome,
    liveSearch = false,
  }: Form) {
    const { change, models } = this;
    const liveSearchNote =
      this.homeTools && !noHome
        ? "It has no effect while Home tools is on."
        : "Search fetches live pages instead of OpenAI's cache. A page can then make Codex send workspace content to any address.";
    const modes = options<Mode>(modeChoices.filter(({ value }) => value !== "edit"));
    return html`
      ${choiceField("Mode", mode, modes, (mode) => change({ mode }), "Nobody attends a run, so whatever needs an approval is declined.")}
      ${pair(
        choiceField("Model", model, options(modelChoices(models, model, "")), (model) => change({ model, effort: "" })),
        choiceField("Reasoning", effort, options(effortChoices(findModel(models, model), effort)), (effort) =>
          change({ effort }),
        ),
        numberField("Time limit, in minutes", limitSeconds, (limitSeconds) => change({ limitSeconds }), {
          unit: 60,
          placeholder: "30",
        }),
      )}
      ${switchRow("Catch up", "Run the latest missed time, however late.", catchUp, (catchUp) => change({ catchUp }))}
      ${this.homeTools ? switchRow("Home tools", "Its runs can read your home.", !noHome, (on) => change({ noHome: !on })) : nothing}
      ${switchRow("Live web search", liveSearchNote, liveSearch, (liveSearch) => change({ liveSearch }))}
    `;
  }

  private fields(draft: TaskDraft) {
    const { form } = draft;
    const { change, known } = this;
    const instructions = "What Codex should do at each run. For a check, ask it to report only what needs you.";
    return html`<form class="stack" novalidate @submit=${(event: SubmitEvent) => this.save(event, draft)}>
      ${this.renderRestoredNote()}
      ${textField("Title", form.title, (title) => change({ title }))}
      ${textArea("Instructions", form.instructions, (instructions) => change({ instructions }), { placeholder: instructions })}
      ${this.destination(form)}
      <cb-repeat .value=${form.repeat} .taskId=${this.taskId} .today=${known.today}
        @change=${(event: Event) => change({ repeat: (event.target as RepeatEditor).value })}></cb-repeat>
      ${this.notifications(form)}
      ${
        known.home || known.usesHome
          ? html`<details ?open=${known.usesHome} @toggle=${this.suggest}>
              <summary>Triggers and automations</summary>
              <div class="stack">${homeFields(form, change, this.entities)}</div>
            </details>`
          : nothing
      }
      <details>
        <summary>Advanced${form.mode === "auto" ? html` <span class="tag">Full auto</span>` : nothing}</summary>
        <div class="stack">${this.advanced(form)}</div>
      </details>
      <div class="stack foot">
        ${this.action.alert}
        <div class="row end">
          <a class="button" href=${pageHref("scheduled", this.taskId)} @click=${this.discardDraft}>Cancel</a>
          <button class="primary" aria-disabled=${this.action.busy}>Save</button>
        </div>
      </div>
    </form>`;
  }

  override render() {
    return pageFrame(
      "Task editor",
      html`
      <h2>${this.taskId ? "Edit task" : "New task"}</h2>
      ${this.draft ? keyed(this.renderKey, this.fields(this.draft)) : this.action.error ? this.action.alert : loading}
    `,
    );
  }

  static override styles = [
    pageStyles,
    fieldStyles,
    css`
      form.stack, details > .stack { gap: 16px; }
      details { border: 1px solid var(--line); border-radius: 16px; }
      summary { padding: 12px 16px; border-radius: 16px; font-size: 0.875rem; font-weight: 500; }
      details > .stack { padding: 4px 16px 16px; }
      .scroller { scroll-padding-bottom: 80px; }
      .restored { padding-block: 8px; }
      .page { padding-bottom: 0; }
      .foot { position: sticky; bottom: 0; margin: 0 -4px; padding: 12px 4px; background: var(--card); }
    `,
  ];
}
