// A task while it is being edited. What people type as text becomes data only when it is saved.
import type { Repeat, TaskDetail, TaskTrigger } from "../data/schema";
import type { TaskSpec } from "../data/tasks.ts";

export type Cause = "none" | "state" | "number" | "event";

export interface Form extends Omit<TaskSpec, "trigger" | "schema"> {
  cause: Cause;
  trigger: TaskTrigger;
  /** One name: value to a line. */
  filters: string;
  schema: string;
}

export type Change = (part: Partial<Form>) => void;

const suggestedRepeat: Repeat = { kind: "daily", time: "07:00" };

const exampleSchema = { type: "object", properties: { ok: { type: "boolean" }, summary: { type: "string" } } };

export function formOf(task: Partial<TaskDetail>): Form {
  const { id, version, when, zone, chatTitle, paused, problem, next, last, trigger, schema, ...spec } = task;
  const numeric = (trigger?.above ?? trigger?.below) !== undefined;
  return {
    title: "",
    instructions: "",
    repeat: suggestedRepeat,
    ...spec,
    cause: !trigger ? "none" : trigger.event ? "event" : numeric ? "number" : "state",
    trigger: trigger ?? {},
    filters: Object.entries(trigger?.data ?? {})
      .map((pair) => pair.join(": "))
      .join("\n"),
    schema: JSON.stringify(schema ?? exampleSchema, null, 2),
  };
}

/** Throws a sentence fit to show. The spec keeps storedDailyCap while the form hides that field. */
export function specOf({ cause, trigger, filters, schema, ...spec }: Form, storedDailyCap?: number): TaskSpec {
  const { entity, from, to, above, below, forSeconds, event, cooldownSeconds } = trigger;
  if (!spec.title.trim()) throw new Error("Give the task a title.");
  if (cause === "event" && !event?.trim()) throw new Error("Give the trigger an event type.");
  if ((cause === "state" || cause === "number") && !entity?.trim()) throw new Error("Give the trigger an entity.");
  if (cause === "number" && (above ?? below) === undefined) throw new Error("Give a number for Above, Below or both.");
  const triggers = {
    none: undefined,
    state: { entity, from, to, forSeconds, cooldownSeconds },
    number: { entity, above, below, forSeconds, cooldownSeconds },
    event: { event, data: cause === "event" ? pairsIn(filters) : {}, cooldownSeconds },
  };
  validateTriggerNumbers(triggers[cause]);
  validateInteger(spec.limitSeconds, "The time limit is a number of minutes that comes to whole seconds.");
  const usesDailyCap = cause !== "none" || spec.automations;
  if (usesDailyCap) validateInteger(spec.dailyCap, "The daily cap is a whole number of starts.");
  return {
    ...spec,
    repeat: spec.repeat && validateRepeat(spec.repeat),
    dailyCap: usesDailyCap ? spec.dailyCap : storedDailyCap,
    trigger: triggers[cause],
    schema: spec.answer === "json" ? jsonIn(schema) : undefined,
  };
}

function validateInteger(value: number | undefined, message: string) {
  if (value !== undefined && !Number.isInteger(value)) throw new Error(message);
}

function validateTriggerNumbers({ above, below, forSeconds, cooldownSeconds }: TaskTrigger = {}) {
  if (Number.isNaN(above) || Number.isNaN(below)) throw new Error("Above and Below take a number, such as 21.5.");
  validateInteger(forSeconds, "The time that the state must last is a number of minutes that comes to whole seconds.");
  validateInteger(cooldownSeconds, "The cool-down is a number of minutes that comes to whole seconds.");
}

/** Returns repeat as the API takes it. Throws if its interval is not a whole number of minutes. */
export function validateRepeat({ minutes, ...repeat }: Repeat): Repeat {
  if (repeat.kind !== "every") return repeat;
  validateInteger(minutes, "The interval must come to a whole number of minutes.");
  return { ...repeat, minutes };
}

function pairsIn(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, , value = ""] = /^\s*([^:=]+?)\s*[:=]\s*(["']?)(.*?)\2\s*$/.exec(line) ?? [];
      if (!name) throw new Error(`The event's data is one “name: value” to a line, and “${line}” is not.`);
      return [name, value];
    }),
  );
}

function jsonIn(text: string): TaskSpec["schema"] {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`The answer's schema is not JSON: ${(error as Error).message}`);
  }
}
