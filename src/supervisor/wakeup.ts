/** Wakes one waiter. If nobody is waiting when `notify` is called, the next wait returns at once. */
export class Wakeup {
  #isPending = false;
  #wake: (() => void) | undefined;

  notify(): void {
    this.#isPending = true;
    this.#wake?.();
  }

  async wait(ms = Infinity): Promise<void> {
    if (!this.#isPending) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (ms < Infinity) timer = setTimeout(resolve, Math.max(ms, 1));
      });
      clearTimeout(timer);
    }
    this.#isPending = false;
  }
}
