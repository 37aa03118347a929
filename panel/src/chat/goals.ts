import { html } from "lit";
import * as api from "../data/api.ts";
import type { Goal } from "../data/schema";
import { tokens } from "../text/format.ts";
import { ask } from "../ui/cb-form.ts";

const defaultBudget = 500_000;

const budgetField = (value: number, least: number) =>
  html`<label>Budget in tokens<input name="budget" type="number" required min=${least} max="2000000000" value=${value} /></label>`;

/** Asks for a goal and its budget. `chat` is called only once there is something to send. */
export function setGoal(chat: () => Promise<string>, objective: string, current?: Goal) {
  return ask({
    heading: "Set a goal",
    body: html`<p class="muted">
        Codex keeps taking turns until the goal is met, the budget is used or you stop it. It gains no permissions.
        ${current ? "This replaces the chat's present goal." : ""}
      </p>
      <label>Goal<textarea name="objective" rows="3" required autofocus .value=${objective}></textarea></label>
      ${budgetField(defaultBudget, 1)}`,
    verb: "Start",
    submit: async (field, requestId) =>
      api.send(await chat(), {
        requestId,
        intent: "goal",
        text: field("objective"),
        tokenBudget: Number(field("budget")),
      }),
  });
}

/** Goes on with a goal, asking for a larger budget if it has none left. */
export function resumeGoal(chatId: string, { tokensUsed, tokenBudget }: Goal) {
  if (tokensUsed < tokenBudget) return api.send(chatId, { requestId: api.newRequestId(), intent: "resumeGoal" });
  return ask({
    heading: "Raise the budget",
    body: html`<p class="muted">The goal has used ${tokens(tokensUsed)} tokens, which count towards the new budget.</p>
      ${budgetField(tokensUsed + tokenBudget, tokensUsed + 1)}`,
    verb: "Resume",
    submit: (field, requestId) =>
      api.send(chatId, { requestId, intent: "resumeGoal", tokenBudget: Number(field("budget")) }),
  });
}
