import { attempt } from "../ui/command.ts";

/** Opens the task editor with a message or an answer as the instructions. */
export const schedule = (chatId: string, text: string) =>
  attempt(async () => (await import("../tasks/seed.ts")).fromMessage(chatId, text));
