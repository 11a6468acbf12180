import { type ComponentChild, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Frame } from "../../tools/board/frame.ts";
import type { Route } from "./route.ts";

/** What every part of the page works from. */
export interface Scene extends Frame {
  route: Route;
  /** The event being replayed; undefined when live. */
  at: number | undefined;
  isOperator: boolean;
  /** Nothing can be done in the past. */
  canAct: boolean;
  /** True from a one-click action until shortly after its answer. */
  isActing: boolean;
  /** Runs a one-click action, and tells its outcome. */
  perform(action: () => Promise<string>): void;
  /** Shows a dialog, or with nothing closes it. */
  ask(dialog?: ComponentChild): void;
  /** Shows a passing message. */
  tell(message: string): void;
  replay(at: number | undefined): void;
}

export const SceneContext = createContext<Scene | undefined>(undefined);

export function useScene(): Scene {
  const scene = useContext(SceneContext);
  if (!scene) throw new Error("There is no scene yet");
  return scene;
}

/** Names of the members who are still in the team. */
export function presentNames({ members }: Frame): string[] {
  return members.filter(({ status }) => status !== "shut_down").map(({ name }) => name);
}
