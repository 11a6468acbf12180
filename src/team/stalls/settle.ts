import type { Draft } from "../draft.ts";
import { announceCompletion } from "./ending.ts";
import { warnOfPingPong } from "./warnings.ts";

export function settleStalls(draft: Draft): void {
  warnOfPingPong(draft);
  announceCompletion(draft);
}
