export const JOIN_VARIABLE = "CREWLINE_TEAM_JOIN";

/** The variables that say which team a process is in, and as whom. */
export const TEAM_VARIABLES = [JOIN_VARIABLE, "CREWLINE_JOURNAL", "CREWLINE_TEAM"];

/** The environment for a command that must not act in the team, less the variables in `hidden`. */
export function outsideTeam(env: NodeJS.ProcessEnv, hidden: readonly string[] = []): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !TEAM_VARIABLES.includes(name) && !hidden.includes(name));
  // With no descriptor at all, a `crewline` command would act as the person. An empty one is refused.
  return { ...Object.fromEntries(kept), [JOIN_VARIABLE]: "" };
}

/**
 * Gemini CLI keeps from a server any value that looks like a secret and, under GitHub Actions, nearly all. Without its
 * descriptor a member would take the lead's seat, so the registration passes on a copy, empty for what is not set.
 */
export const copyOf = (variable: string): string => `${variable}_COPY`;

export function restoreFromCopies(env: NodeJS.ProcessEnv): void {
  for (const variable of TEAM_VARIABLES) {
    if (env[copyOf(variable)]) env[variable] ??= env[copyOf(variable)];
    delete env[copyOf(variable)];
  }
}
