export interface Template {
  name: string;
  prompt: string;
  /** When it runs, in the home's time zone. */
  cron: string;
  mode: "observe" | "edit";
  /** It sends a notice only when there is something to report. */
  quiet: boolean;
}

/** Tasks to start from while the home tools are on. */
export const templates: Template[] = [
  {
    name: "Nightly home check",
    prompt:
      "Check my home for unavailable devices, low batteries and broken automations. " +
      "Report only what needs my attention, a line for each.",
    cron: "0 21 * * *",
    mode: "observe",
    quiet: true,
  },
  {
    name: "Weekly energy report",
    prompt: "Chart last week's energy by day. Compare it with the week before, and say what stands out.",
    cron: "0 8 * * 1",
    mode: "observe",
    quiet: false,
  },
  {
    name: "Mend broken automations",
    prompt:
      "Find automations that did not load or whose last run failed. Read their traces, " +
      "and propose a fix for each where the cause is clear. I will review the proposals under Home changes.",
    cron: "0 9 * * 6",
    mode: "edit",
    quiet: true,
  },
];
