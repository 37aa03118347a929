import { mdiBellRingOutline, mdiCellphone, mdiForumOutline, mdiHomeOutline, mdiSendOutline } from "@mdi/js";
import type { DestinationKind, NoticeDestination } from "../data/schema";

export const kinds: Record<DestinationKind, { label: string; icon: string }> = {
  list: { label: "Seen by every user, so it gets only a general sentence and a link", icon: mdiHomeOutline },
  phone: { label: "Companion app", icon: mdiCellphone },
  ntfy: { label: "ntfy", icon: mdiBellRingOutline },
  pushover: { label: "Pushover", icon: mdiSendOutline },
  discord: { label: "Discord", icon: mdiForumOutline },
};

/** The line below a destination's name. */
export const detail = ({ kind, host }: NoticeDestination) => (kind === "ntfy" ? `ntfy on ${host}` : kinds[kind].label);
