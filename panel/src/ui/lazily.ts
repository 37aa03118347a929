import type { TemplateResult } from "lit";
import { attempt } from "./command.ts";

/** Keeps an element that few visits need out of the first load. Its template is drawn at once, and fills when load has defined it. */
export function lazily(load: () => Promise<unknown>) {
  let asked = false;
  return (template: TemplateResult) => {
    if (!asked) attempt(load);
    asked = true;
    return template;
  };
}
