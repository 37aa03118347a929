/** Resolves in a task of its own after the next frame, so that the work that follows does not lengthen that frame. */
export const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
