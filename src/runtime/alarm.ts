/** Wakes one sleeper. A ring that comes while nobody sleeps is kept for the next wait. */
export class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#hasRung = true;
    this.#wake?.();
  }

  async wait(ms = Infinity): Promise<void> {
    if (!this.#hasRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (ms < Infinity) timer = setTimeout(resolve, Math.max(ms, 1));
      });
      clearTimeout(timer);
    }
    this.#hasRung = false;
  }
}
