import { useScene } from "./scene.ts";

/** Something that the person has typed and not yet sent. It outlives the dialog, the tab and the server. */
export interface Draft<T> {
  load(): T | undefined;
  save(value: T): void;
  discard(): void;
}

export function useDraft<T>(name: string): Draft<T> {
  const { team, me } = useScene();
  const key = JSON.stringify([team, me.name, name]);
  /** A browser may refuse storage, or have none left. The form then works without. */
  function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return use(localStorage);
    } catch {
      return undefined;
    }
  }
  return {
    load: () => withStorage((storage) => JSON.parse(storage.getItem(key) ?? "null") ?? undefined),
    save: (value) => withStorage((storage) => storage.setItem(key, JSON.stringify(value))),
    discard: () => withStorage((storage) => storage.removeItem(key)),
  };
}
