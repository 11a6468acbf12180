import { loadVendors, SHELL_VARIABLES } from "./vendors/index.ts";

const OWN_VARIABLES = /^(CREWLINE_(TEAM_JOIN|JOURNAL|PROCESS_TREE)|TMUX(_PANE)?)$/;

/**
 * Removes the variables that identify the parent process, whether that is a coding CLI or Crewline. With them, a
 * launched CLI would act as its parent, and could read a password from the journal's URL.
 * Logins and settings such as CLAUDE_CODE_OAUTH_TOKEN are kept.
 */
export async function withoutParent(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const vendors = [...(await loadVendors()).values()];
  const patterns = [OWN_VARIABLES, ...vendors.flatMap(({ sessionVariables }) => sessionVariables ?? [])];
  const isParents = (name: string): boolean =>
    SHELL_VARIABLES.includes(name) || patterns.some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isParents(name)));
}
