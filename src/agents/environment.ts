import { loadVendors, VENDORS } from "./vendors/index.ts";

const OWN_VARIABLES = /^(CREWLINE_(TEAM_JOIN|JOURNAL|PROCESS_TREE)|TMUX(_PANE)?)$/;

/**
 * Drops what a coding CLI or Crewline tells its own children about itself: who it is, and how to reach it.
 * A launched CLI is someone else, and the journal's URL may hold a password.
 * Logins and settings such as CLAUDE_CODE_OAUTH_TOKEN are kept.
 */
export async function withoutParent(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const vendors = [...(await loadVendors()).values()];
  const patterns = [OWN_VARIABLES, ...vendors.flatMap(({ sessionVariables }) => sessionVariables ?? [])];
  const isParents = (name: string): boolean =>
    VENDORS.some(({ shell }) => shell === name) || patterns.some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isParents(name)));
}
