/** After a drawing of text, rest this many times as long as it took, which leaves a slow device its time. */
const restFactor = 25;
const longestRestMs = 1000;

/** Draws a turn's progress with the next frame, or text that follows text once the rest after that is over. */
export class Pacer {
  private state: "free" | "resting" | "framed" = "free";
  private timer = 0;
  private restUntil = 0;
  private lastCost = 0;

  constructor(private readonly redraw: () => void) {}

  text() {
    if (this.state !== "free") return;
    this.state = "resting";
    this.timer = window.setTimeout(() => this.frame(true), this.restUntil - performance.now());
  }

  item() {
    clearTimeout(this.timer);
    this.restUntil = 0;
    if (this.state !== "framed") this.frame(false);
  }

  private frame(ofText: boolean) {
    this.state = "framed";
    requestAnimationFrame(() => {
      const began = performance.now();
      this.state = "free";
      this.redraw();
      // This task follows the frame's layout and paint, which are most of the cost.
      if (ofText) setTimeout(() => this.rest(began));
    });
  }

  /** The cheaper of two drawings counts, so that a single slow one does not make the text stall. */
  private rest(began: number) {
    const cost = performance.now() - began;
    this.restUntil = began + Math.min(Math.min(cost, this.lastCost) * restFactor, longestRestMs);
    this.lastCost = cost;
  }
}
