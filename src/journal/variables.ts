export const JOIN_VARIABLE = "CREWLINE_TEAM_JOIN";

/** The variables that say which team a process is in, and as whom. */
export const TEAM_VARIABLES = [JOIN_VARIABLE, "CREWLINE_JOURNAL", "CREWLINE_TEAM"];

/**
 * Gemini CLI keeps from a server any value that looks like a secret and, under GitHub Actions, nearly all. Without its
 * descriptor a member would sit down as the lead, so the registration passes on a copy, empty for what is not set.
 */
export const copyOf = (variable: string): string => `${variable}_COPY`;

export function restoreFromCopies(env: NodeJS.ProcessEnv): void {
  for (const variable of TEAM_VARIABLES) {
    if (env[copyOf(variable)]) env[variable] ??= env[copyOf(variable)];
    delete env[copyOf(variable)];
  }
}
