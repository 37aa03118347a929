// What the pickers offer.
import type { Settings } from "../data/api.ts";
import type { Model, Switch } from "../data/schema";
import { capitalised } from "../text/format.ts";
import type { Choice } from "../ui/cb-picker.ts";

export const modeChoices: Choice[] = [
  { value: "observe", name: "Observe", long: "Observe: only reads" },
  { value: "edit", name: "Edit", long: "Edit: asks before changing things" },
  { value: "auto", name: "Full auto", long: "Full auto: changes without asking" },
];

export interface ModelChoice extends Choice {
  /** What the model is good for, or why it is unavailable. */
  note: string;
}

/** Finds a chat's model, which is the account's default for "". */
export const findModel = (models: Model[], id: string) =>
  models.find((model) => (id ? model.id === id : model.default));

/** Says why the Daybreak switch rules a model out, if it does. */
function ruledOut({ programs }: Model, daybreak: Switch): string {
  if (daybreak === "on" && !programs.some((program) => program.startsWith("daybreak"))) return "Not with Daybreak on";
  return daybreak === "off" && programs.length && !programs.includes("standard") ? "Only with Daybreak on" : "";
}

/** The default comes first. An alias is offered only in a chat that is on one, and an unlisted model stays visible. */
export function modelChoices(models: Model[], saved: string, daybreak: Switch): ModelChoice[] {
  const choice = (model: Model): ModelChoice => {
    const objection = ruledOut(model, daybreak);
    return { value: model.id, name: model.name, note: objection || model.description, unavailable: objection !== "" };
  };
  const [byDefault, current] = [findModel(models, ""), findModel(models, saved)];
  const first = byDefault ? choice(byDefault) : { name: "Model", note: "", unavailable: false };
  const all = [
    { ...first, value: "", long: "Default", note: first.unavailable ? first.note : (byDefault?.name ?? "") },
    ...models.filter(({ alias }) => !alias || current?.alias).map(choice),
  ];
  if (!saved || current) return all;
  const note = models.length ? "Not listed for this account, so it may be unavailable" : "";
  return [...all, { value: saved, name: models.length ? `${saved} (unlisted)` : saved, note }];
}

export function effortChoices(model: Model | undefined, saved: string): Choice[] {
  const name = (id: string) => (id === "xhigh" ? "Extra high" : capitalised(id));
  const listed = model?.efforts.map(({ id }) => ({ value: id, name: name(id) })) ?? [];
  const byDefault = model?.defaultEffort ? name(model.defaultEffort) : "";
  const first = { value: "", name: byDefault || "Default", long: byDefault ? `Default (${byDefault})` : "Default" };
  return keeping(saved, [first, ...listed], model);
}

export function tierChoices(model: Model | undefined, saved: string): Choice[] {
  const listed = model?.tiers.map(({ id, name }) => ({ value: id, name })) ?? [];
  return keeping(saved, [{ value: "", name: "Standard" }, ...listed], model);
}

/** Moves to a model, and keeps the reasoning level and the speed where it offers them. */
export function changeOfModel(models: Model[], id: string, { effort, tier }: Settings): Partial<Settings> {
  const model = findModel(models, id);
  const kept = (value: string, offered: { id: string }[] = []) => (offered.some(({ id }) => id === value) ? value : "");
  return { model: id, effort: kept(effort, model?.efforts), tier: kept(tier, model?.tiers) };
}

/** Keeps a saved choice that is not listed. Of an unknown model, nothing is known to be gone. */
function keeping(saved: string, listed: Choice[], model: Model | undefined): Choice[] {
  if (listed.some(({ value }) => value === saved)) return listed;
  return [...listed, { value: saved, name: model ? `${saved} (unavailable)` : saved, unavailable: Boolean(model) }];
}
