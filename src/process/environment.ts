/**
 * What a coding CLI or Crewline tells its own children about itself: who it is, and how to reach it.
 * A launched CLI is someone else. Logins and settings such as CLAUDE_CODE_OAUTH_TOKEN are not among these.
 */
const PARENT_VARIABLES = [
  /^CREWLINE_(TEAM_JOIN|PROCESS_TREE)$/,
  /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|PLUGIN_\w+))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|\w*SESSION\w*|MESSAGING_\w+|TEAM_\w+|AGENT_\w+)$/,
  /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX\w*|CI)$/,
  /^GEMINI_(CLI|CLI_IDE_\w+|SESSION_ID|PROJECT_DIR)$/,
  /^TMUX(_PANE)?$/,
];

export function withoutParent(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PARENT_VARIABLES.some((kind) => kind.test(name))));
}
