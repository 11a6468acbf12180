import type { EventOf, TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import { byteLength } from "../text.ts";

export interface FileVersion {
  readonly path: string;
  readonly version: number;
  readonly bytes: number;
  readonly author: string;
  readonly time: string;
}

export interface Lock {
  readonly path: string;
  readonly holder: string;
  readonly time: string;
}

/** Each file's newest version, and the locks. Contents stay in the journal. */
export interface Workspace {
  /** By `keyOf`. */
  readonly files: Record<string, FileVersion>;
  locks: readonly Lock[];
}

export function initialWorkspace(): Workspace {
  return { files: {}, locks: [] };
}

/** The slash keeps a file named `__proto__` or `constructor` apart from what every object has. */
export const keyOf = (path: string): string => `/${path}`;

export function versionOf({ path, version, content, actor, time }: EventOf<"file.written">): FileVersion {
  return { path, version, bytes: byteLength(content), author: actor, time };
}

/** A lock from the future is measured too, so a clock that is set back cannot make one last for days. */
export function liveLocks({ workspace, settings }: TeamState, now: number): Lock[] {
  return workspace.locks.filter(({ time }) => Math.abs(now - Date.parse(time)) < settings.lock_timeout_s * 1_000);
}

export function evolveWorkspace(state: TeamState, event: TeamEvent): void {
  const { workspace } = state;
  switch (event.type) {
    case "file.written":
      workspace.files[keyOf(event.path)] = versionOf(event);
      break;
    case "file.locked": {
      const { path, actor: holder, time } = event;
      const others = liveLocks(state, Date.parse(time)).filter((lock) => lock.path !== path);
      workspace.locks = [...others, { path, holder, time }];
      break;
    }
    case "file.unlocked":
      workspace.locks = workspace.locks.filter(({ path }) => path !== event.path);
      break;
    case "member.left":
      workspace.locks = workspace.locks.filter(({ holder }) => holder !== event.member);
      break;
  }
}
