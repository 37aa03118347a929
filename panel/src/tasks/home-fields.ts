// The part of the editor that needs Home Assistant.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import type { TaskAnswer, TaskEntity, TaskTrigger } from "../data/schema";
import { switchRow } from "../ui/controls.ts";
import { choiceField, numberField, pair, textArea, textField } from "./fields.ts";
import type { Cause, Change, Form } from "./form.ts";

const causes: [Cause, string][] = [
  ["none", "None"],
  ["state", "An entity's state changes"],
  ["number", "An entity's value crosses a number"],
  ["event", "An event is fired"],
];

const answers: [TaskAnswer, string][] = [
  ["none", "The outcome only"],
  ["text", "The answer too, as text"],
  ["json", "The answer too, as JSON"],
];

const guardNote =
  "A run that is given a snapshot or data from your home cannot use the browser or outside MCP tools, and its web search is not live.";

function triggerFields({ cause, trigger, filters }: Form, change: Change) {
  const set = (part: TaskTrigger) => change({ trigger: { ...trigger, ...part } });
  const cooldown = numberField(
    "Cool-down, in minutes",
    trigger.cooldownSeconds,
    (cooldownSeconds) => set({ cooldownSeconds }),
    { unit: 60, placeholder: "5" },
  );
  if (cause === "event") {
    return [
      pair(
        textField("Event type", trigger.event, (event) => set({ event }), { placeholder: "zha_event" }),
        cooldown,
      ),
      textArea("Only with this data", filters, (filters) => change({ filters }), {
        placeholder: "command: single",
        note: "One name and value to a line. Codex is given all of the event's data.",
      }),
    ];
  }
  const any = { placeholder: "Any" };
  return [
    textField("Entity", trigger.entity, (entity) => set({ entity }), {
      list: "entities",
      placeholder: "binary_sensor.front_door",
    }),
    cause === "number"
      ? pair(
          numberField("Above", trigger.above, (above) => set({ above })),
          numberField("Below", trigger.below, (below) => set({ below })),
        )
      : pair(
          textField("From", trigger.from, (from) => set({ from }), any),
          textField("To", trigger.to, (to) => set({ to }), { ...any, note: "The raw state: an open door is on." }),
        ),
    pair(
      numberField("Lasting, in minutes", trigger.forSeconds, (forSeconds) => set({ forSeconds }), {
        unit: 60,
        placeholder: "0",
      }),
      cooldown,
    ),
  ];
}

const suggestions = (id: string, entities: TaskEntity[]) =>
  html`<datalist id=${id}>${entities.map((entity) => html`<option value=${entity.id}>${entity.name}</option>`)}</datalist>`;

export function homeFields(form: Form, change: Change, entities: TaskEntity[]) {
  const { cause, automations = false, dailyCap, camera, answer = "none", schema } = form;
  const capNote = "How often a day its trigger and automations may start it.";
  const scheduleNote =
    cause !== "none" && form.repeat?.kind !== "none"
      ? "The task also runs by the clock. To run it only on this trigger, set Repeat to “Not by the clock”."
      : "";
  return html`
    ${choiceField("Trigger", cause, causes, (cause) => change({ cause }), scheduleNote)}
    ${cause === "none" ? nothing : triggerFields(form, change)}
    ${switchRow("Automations may start it", "Once it is saved, its page has the YAML for that.", automations, (automations) => change({ automations }))}
    ${cause !== "none" || automations ? numberField("Daily cap", dailyCap, (dailyCap) => change({ dailyCap }), { placeholder: "50", note: capNote }) : nothing}
    ${textField("Camera snapshot", camera, (camera) => change({ camera }), { list: "cameras", placeholder: "None", note: "It is taken when the task starts, and sent to OpenAI." })}
    ${cause !== "none" || automations || camera ? html`<p class="muted small">${guardNote}</p>` : nothing}
    ${choiceField("The result event carries", answer, answers, (answer) => change({ answer }), answer === "none" ? "" : "Home Assistant records the event, answer included.")}
    ${answer === "json" ? textArea("JSON Schema", schema, (schema) => change({ schema }), { note: "Every property is always given. Allow null for one that may be empty." }) : nothing}
    ${guard([entities], () => [
      suggestions("entities", entities),
      suggestions(
        "cameras",
        entities.filter(({ id }) => id.startsWith("camera.")),
      ),
    ])}
  `;
}
