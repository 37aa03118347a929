import { html } from "lit";
import * as api from "../data/api.ts";
import type { Answer, Request } from "../data/schema";
import { reason } from "../ui/action.ts";
import { ask } from "../ui/cb-form.ts";

/** Answers `request`. If it was no longer waiting, its card is gone, so a dialog reports that instead of an error. */
export async function submitAnswer(request: Request, answer: Answer) {
  try {
    await api.answer(request.id, answer);
  } catch (error) {
    const alreadyAnswered = api.failedWith(error, "already_answered");
    if (!alreadyAnswered && !api.failedWith(error, "not_found")) throw error;
    const offersStop = alreadyAnswered && answer.decision === "decline" && request.kind !== "question";
    ask({
      heading: "Your answer came too late",
      body: html`<p><strong>${request.title}</strong></p><p role="alert">${reason(error)}</p>`,
      ...(offersStop && { verb: "Stop the turn", dangerous: true, submit: () => api.stop(request.chatId) }),
    });
  }
}
