import type { Settings } from "../team/settings.ts";
import * as offered from "./offered.ts";
import type { Tool, ToolUser } from "./tool.ts";

const rank = ({ scope, name }: Tool): string => `${scope} ${name}`;

/** Members' tools first, then operators', each by name. */
export const TOOLS: readonly Tool[] = Object.values<Tool>(offered).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));

export function toolsFor(settings: Settings, me: ToolUser): Tool[] {
  return TOOLS.filter(
    (tool) => (tool.scope === "member" || me.scope === "operator") && (tool.isOn?.(settings, me) ?? true),
  );
}
