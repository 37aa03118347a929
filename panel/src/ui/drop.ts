import { css, type ReactiveElement } from "lit";

/** A file or a folder that was picked, dropped or pasted. */
export type Picked = File | FileSystemDirectoryEntry;

/** Call it during the event: afterwards the browser gives nothing. */
export function pickedIn(data: DataTransfer | null): Picked[] {
  return [...(data?.items ?? [])].flatMap((item): Picked | [] => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : (item.getAsFile() ?? []);
  });
}

/** Takes files that are dropped on an element. Dragged text is left to the browser. */
export class FileDrop {
  /** Files are being held over the element. */
  over = false;

  constructor(host: ReactiveElement, take: (picked: Picked[]) => void) {
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      host.addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        this.over = type === "dragover";
        host.requestUpdate();
        if (type === "drop") take(pickedIn(event.dataTransfer));
      });
    }
  }
}

/** For a <p class="drop"> that covers its host. */
export const dropStyles = css`
  .drop {
    position: absolute; inset: 8px; display: grid; place-items: center; padding: 24px; text-align: center; pointer-events: none;
    border: 2px dashed var(--accent); border-radius: 20px; background: color-mix(in srgb, var(--card) 92%, transparent);
  }
`;
