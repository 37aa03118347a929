// Sends a failed turn's messages again.
import { resumeGoal, setGoal } from "../chat/goals.ts";
import * as api from "../data/api.ts";
import type { Intent } from "../data/schema";
import type { Reader } from "../state/reader.ts";

const maxImagesPerMessage = 8;

/** Sends the message that began `turn` and those that steered it, in order, as one message. */
export async function retryTurn(reader: Reader, turn: string, requestId: string, prepare: () => Promise<string>) {
  const delivered = await reader.getUserMessages(turn);
  const intent = delivered[0]?.code as Intent | undefined;
  // A steering message that the turn did not read is still in the queue, which the failure has paused.
  const undelivered = reader.transcript?.queue.filter(({ steers }) => steers === turn) ?? [];
  const messages = [...delivered, ...undelivered];
  const text = messages
    .map((message) => message.text)
    .filter(Boolean)
    .join("\n\n");
  if (intent === "goal" || intent === "resumeGoal") {
    const goal = reader.transcript?.chat.goal;
    return goal ? resumeGoal(await prepare(), goal) : setGoal(prepare, intent === "goal" ? text : "");
  }
  const chatId = await prepare();
  if (intent === "compact") return api.send(chatId, { requestId, intent });

  const images = [...new Set(messages.flatMap((message) => message.images ?? []))];
  await api.send(chatId, { requestId, text, intent, images: images.slice(0, maxImagesPerMessage) });
  for (let start = maxImagesPerMessage; start < images.length; start += maxImagesPerMessage) {
    const nextImages = images.slice(start, start + maxImagesPerMessage);
    await api.send(chatId, { requestId: `${requestId}-${start}`, images: nextImages, steer: true });
  }
  await Promise.all(undelivered.map(({ id }) => api.unqueue(chatId, id)));
}
