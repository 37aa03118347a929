// How things stand, in a word or a mark.

import {
  mdiAlertCircleOutline,
  mdiCircleMedium,
  mdiClockOutline,
  mdiHandBackRightOutline,
  mdiHelpCircleOutline,
  mdiPauseCircleOutline,
} from "@mdi/js";
import type { Account, Chat, Health, Request } from "../data/schema";
import { site } from "../state/site.ts";
import { capitalised } from "../text/format.ts";
import { icon, spinner } from "../ui/styles.ts";

/** How a chat stands, if that is worth a mark. */
export function standing({ id, state, outcome, paused, unread }: Chat, requests: Request[]) {
  const open = requests.filter(({ chatId }) => chatId === id);
  const mark = (label: string, tone: string, shape: unknown) => ({ label, tone, shape });
  if (open.some(({ optional }) => !optional)) return mark("Waiting for you", "warn", icon(mdiHandBackRightOutline));
  if (open.length) return mark("Has a question", "accent", icon(mdiHelpCircleOutline));
  if (state === "running") return mark("Running", "", spinner);
  if (state === "waiting") return mark("Waiting to start", "muted", icon(mdiClockOutline));
  if (outcome === "failed" || outcome === "interrupted")
    return mark(capitalised(outcome), "bad", icon(mdiAlertCircleOutline));
  if (paused) return mark("Queue paused", "warn", icon(mdiPauseCircleOutline));
  return unread ? mark("Ready to read", "accent", icon(mdiCircleMedium)) : undefined;
}

export function who({ state, email }: Account): string {
  if (state === "signedIn") return email ?? "Signed in";
  return state === "unknown" ? "Account" : "Not signed in";
}

export function readiness({ ready, reason }: Health): string {
  if (site.attached) return ready ? "Attached to your server" : "Not connected";
  if (ready) return "Sandbox ready";
  return reason === "starting" ? "Checking the sandbox…" : "Not ready";
}
