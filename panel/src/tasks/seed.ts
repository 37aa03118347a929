// What a new task starts from. It is handed over here, since the address takes no free text.

import type { TaskSpec } from "../data/tasks.ts";
import type { Template } from "../house/templates.ts";
import { go, pageHref } from "../state/route.ts";
import { stripBoldMarkers } from "../text/literals.ts";

export interface Seed extends Partial<TaskSpec> {
  /** The chat whose message it was. */
  origin?: string;
}

let seed: Seed = {};

export function takeSeed(): Seed {
  const taken = seed;
  seed = {};
  return taken;
}

function edit(from: Seed) {
  seed = from;
  go(pageHref("scheduled", "new"));
}

export function fromMessage(origin: string, text: string) {
  const line = [...stripBoldMarkers(text.trim().slice(0, 200)).replace(/^#+ |\n.*/gs, "")];
  edit({ origin, instructions: text, title: line.length > 60 ? `${line.slice(0, 59).join("")}…` : line.join("") });
}

export function fromTemplate({ name, prompt, cron, mode, quiet }: Template) {
  const [, minute = "", hour = "", day] = /^(\d+) (\d+) \* \* ([*0-6])$/.exec(cron) ?? [];
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  const weekday = (["sun", "mon", "tue", "wed", "thu", "fri", "sat"] as const)[Number(day)];
  edit({
    title: name,
    instructions: prompt,
    repeat: weekday
      ? { kind: "weekly", time, days: [weekday] }
      : day
        ? { kind: "daily", time }
        : { kind: "cron", cron },
    mode: mode === "observe" ? "observe" : "auto",
    notify: quiet ? "findings" : "always",
    destinations: { to: ["list"] },
  });
}
