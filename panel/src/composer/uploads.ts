import type { ReactiveControllerHost } from "lit";
import { uploadImage } from "../data/api.ts";
import type { Batch } from "../files/batch.ts";
import { reason } from "../ui/action.ts";
import type { Picked } from "../ui/drop.ts";
import type { Drafts } from "./drafts.ts";

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const maxImages = 8;
const maxMiB = 10;

const isImage = (item: Picked): item is File => item instanceof File && imageTypes.includes(item.type);

/** Puts images into the draft, and other files into the workspace. One that is refused does not hold up the others. */
export class Uploads {
  /** How many images are on their way. */
  pending = 0;
  readonly batches = new Set<Batch>();
  error = "";

  constructor(
    private readonly host: ReactiveControllerHost & { chatId: string; workspace: string },
    private readonly drafts: Drafts,
  ) {}

  /** Sorts what was dropped or pasted. */
  add(picked: Picked[]) {
    const others = picked.filter((item) => !isImage(item));
    this.addImages(picked.filter(isImage));
    if (others.length) this.addFiles(others);
  }

  async addFiles(picked: Picked[]) {
    const { chatId, workspace } = this.host;
    const changed = () => this.host.requestUpdate();
    let batch: Batch | undefined;
    this.error = "";
    try {
      const files = await import("./files.ts");
      batch = files.batchFor(workspace, changed);
      this.batches.add(batch);
      const names = await files.addFiles(batch, picked, chatId ? undefined : workspace);
      const { text } = this.drafts.get(chatId);
      if (names) this.drafts.write(chatId, { text: text + (/\S$/.test(text) ? " " : "") + names });
      this.error += batch.failure;
    } catch (error) {
      this.error += `Nothing was added. ${reason(error)}`;
    }
    if (batch) this.batches.delete(batch);
    changed();
  }

  async addImages(files: File[]) {
    const { chatId } = this.host;
    this.error = "";
    this.pending += files.length;
    this.host.requestUpdate();
    for (const file of files) {
      await this.upload(chatId, file).catch((error) => {
        this.error += `${file.name} was not added. ${reason(error)} `;
      });
      this.pending--;
      this.host.requestUpdate();
    }
  }

  private async upload(chatId: string, file: File) {
    const images = () => this.drafts.get(chatId).images;
    if (images().length >= maxImages) throw new Error(`A message holds ${maxImages} images.`);
    if (file.size > maxMiB << 20) throw new Error(`An image holds ${maxMiB} MiB.`);
    const { id } = await uploadImage(file);
    this.drafts.write(chatId, { images: [...new Set([...images(), id])] });
  }
}
