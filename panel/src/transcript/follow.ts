/** Keeps a scroller at its end as content grows, until the reader scrolls up, selects text or opens something. */
export class Follower {
  following = true;
  /** The content stops short of the chat's end, so there is nothing to follow. */
  detached = false;
  private lastTop = 0;
  private readonly observer = new ResizeObserver(() => this.resized());

  /** onMove hears whether there is more below, out of view. */
  constructor(
    private readonly scroller: HTMLElement,
    private readonly content: HTMLElement,
    private readonly onMove: (away: boolean) => void,
  ) {
    this.observer.observe(scroller);
    this.observer.observe(content);
    scroller.addEventListener("scroll", () => this.scrolled(), { passive: true });
    scroller.addEventListener("click", (event) => {
      if (event.composedPath().some((node) => (node as Element).localName === "summary")) this.following = false;
    });
  }

  stop() {
    this.observer.disconnect();
  }

  toEnd() {
    this.following = true;
    this.scrollBy(this.below);
  }

  /** Brings something to the upper part of the view, and stays there. */
  moveTo(target: Element | Range) {
    const { top, height } = this.scroller.getBoundingClientRect();
    this.following = false;
    this.scrollBy(target.getBoundingClientRect().top - top - height / 3);
  }

  /**
   * Call this before items come or go above the view, and its result when they have. Some browsers keep the
   * reader's place by themselves, but not Safari, and none at the very top.
   */
  holdPlace(): () => void {
    const edge = this.scroller.getBoundingClientRect().top;
    const items = [...this.content.querySelectorAll(".item")];
    const anchor = items.find((item) => item.getBoundingClientRect().bottom > edge);
    const before = anchor?.getBoundingClientRect().top ?? 0;
    return () => {
      if (this.following && !this.detached) this.toEnd();
      else if (anchor?.isConnected) this.scrollBy(anchor.getBoundingClientRect().top - before);
    };
  }

  private get below(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    return scrollHeight - scrollTop - clientHeight;
  }

  /** Setting the position ends a fling, so it is left alone where it is right. */
  private scrollBy(pixels: number) {
    if (Math.abs(pixels) >= 1) this.scroller.scrollTop += pixels;
    this.lastTop = this.scroller.scrollTop;
    this.report();
  }

  private report() {
    if (this.detached) this.following = false;
    this.onMove(this.detached || (!this.following && this.below > 40));
  }

  private scrolled() {
    const top = this.scroller.scrollTop;
    if (top < this.lastTop && this.below > 2) this.following = false;
    else if (top > this.lastTop && this.below < 40) this.following = true;
    this.lastTop = top;
    this.report();
  }

  private resized() {
    if (this.below <= 2) this.following = true;
    else if (getSelection()?.type === "Range" && this.scroller.matches(":focus-within")) this.following = false;
    if (this.following && !this.detached) this.toEnd();
    else this.report();
  }
}
