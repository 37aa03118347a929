// What stands in the chat's place, or beside it. Each loads on first use.
import {
  mdiBellOutline,
  mdiCalendarClockOutline,
  mdiCellphoneLink,
  mdiConnection,
  mdiConsoleLine,
  mdiFolderMultipleOutline,
  mdiFolderOutline,
  mdiHistory,
  mdiHomeEditOutline,
  mdiPuzzleOutline,
  mdiSchoolOutline,
  mdiStethoscope,
} from "@mdi/js";
import type { Store } from "../state/store.ts";

/** Draws a page. The place is what follows its name in the address, or for a pane, what it was opened at. */
export type View = (store: Store, place: string) => unknown;

export interface Page {
  title: string;
  icon: string;
  load(): Promise<{ view: View }>;
}

export const pages = {
  scheduled: { title: "Scheduled", icon: mdiCalendarClockOutline, load: () => import("../tasks/page.ts") },
  workspaces: { title: "Workspaces", icon: mdiFolderMultipleOutline, load: () => import("../files/page.ts") },
  home: { title: "Home changes", icon: mdiHomeEditOutline, load: () => import("../house/page.ts") },
  notifications: { title: "Notifications", icon: mdiBellOutline, load: () => import("../notices/page.ts") },
  skills: { title: "Skills and instructions", icon: mdiSchoolOutline, load: () => import("../skills/page.ts") },
  plugins: { title: "Plugins", icon: mdiPuzzleOutline, load: () => import("../skills/plugins-page.ts") },
  mcp: { title: "MCP servers", icon: mdiConnection, load: () => import("../mcp/page.ts") },
  history: { title: "Codex history", icon: mdiHistory, load: () => import("../history/page.ts") },
  server: { title: "Attached server", icon: mdiConnection, load: () => import("../history/cb-server.ts") },
  devices: { title: "Devices", icon: mdiCellphoneLink, load: () => import("../devices/page.ts") },
  claude: { title: "Claude Code sessions", icon: mdiConsoleLine, load: () => import("../claude/page.ts") },
  diagnostics: { title: "Diagnostics", icon: mdiStethoscope, load: () => import("../home/cb-diagnostics.ts") },
} satisfies Record<string, Page>;

export const panes = {
  files: { title: "Files", icon: mdiFolderOutline, load: () => import("../files/pane.ts") },
  terminal: { title: "Terminal", icon: mdiConsoleLine, load: () => import("../terminal/pane.ts") },
} satisfies Record<string, Page>;

export type PageName = keyof typeof pages;
export type PaneName = keyof typeof panes;
