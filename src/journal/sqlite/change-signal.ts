import { closeSync, existsSync, type FSWatcher, openSync, watch, writeSync } from "node:fs";
import { ensureFile } from "../../system/files.ts";

const POLL_MS = 1_000;

/**
 * Wakes other processes by touching a small file that they watch. Watching the WAL instead would fire before
 * the commit can be read, and the reader would go back to sleep having seen nothing.
 */
export class ChangeSignal {
  readonly #path: string;
  readonly #listeners = new Set<() => void>();
  #file: number | undefined;
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  notify(): void {
    try {
      if (this.#file === undefined) {
        ensureFile(this.#path);
        this.#file = openSync(this.#path, "r+");
      }
      writeSync(this.#file, "!", 0);
      // Windows may not tell watchers of a cached write until the file is closed.
      if (process.platform === "win32") this.#closeFile();
    } catch {
      // The commit stands whatever happens here, and polling will find it.
    }
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => this.#hint(), POLL_MS);
    this.#timer.ref();
    this.#watch();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#timer?.unref();
    };
  }

  close(): void {
    this.#stopWatching();
    this.#closeFile();
  }

  #closeFile(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #watch(): void {
    if (this.#watcher || !existsSync(this.#path)) return;
    try {
      this.#watcher = watch(this.#path, { persistent: false }, () => this.#hint());
      this.#watcher.on("error", () => this.#watcher?.close());
    } catch {
      // Out of watches, or none on this file system: polling carries on alone.
    }
  }

  /** The watcher outlives a wait until the next hint, since another wait usually follows at once. */
  #hint(): void {
    if (this.#listeners.size === 0) {
      this.#stopWatching();
      return;
    }
    this.#watch();
    for (const listener of this.#listeners) listener();
  }

  #stopWatching(): void {
    this.#watcher?.close();
    clearInterval(this.#timer);
    this.#watcher = undefined;
    this.#timer = undefined;
  }
}
