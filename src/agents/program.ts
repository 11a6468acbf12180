import { JOIN_VARIABLE } from "../journal/variables.ts";
import type { Program } from "../process/launcher.ts";
import { Refusal } from "../team/refusal.ts";
import type { ModelChoice } from "../team/runs/state.ts";
import type { McpServer } from "./drivers/driver.ts";
import type { Kind } from "./kinds.ts";
import type { Launch, Prepared } from "./vendors/vendor.ts";

export interface ProgramOptions extends Pick<ModelChoice, "endpoint"> {
  cwd: string;
  /** The folder that `cwd` is a worktree of. The person's trust in that one counts. */
  project?: string;
  server?: McpServer;
}

function secret(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new Refusal("INVALID_CONFIG", `${name} is not set.`, "Set it, run `crewline stop`, and try again.");
}

function prepareAnyCli({ endpoint: { url, key } }: Launch): Prepared {
  return { env: { ...(url && { OPENAI_BASE_URL: url }), ...(key && { OPENAI_API_KEY: key }) } };
}

/** The command line and variables for one launch of a kind. `env` is what it inherits. */
export function programOf(kind: Kind, options: ProgramOptions, env: NodeJS.ProcessEnv): Program {
  const { cwd, project = cwd, endpoint: { base_url, api_key_env } = {}, server } = options;
  const copied = Object.entries(kind.env_from ?? {}).map(([name, source]) => [name, secret(env, source)]);
  const declared: Record<string, string> = { ...kind.env, ...Object.fromEntries(copied) };
  const endpoint = { url: base_url, key: api_key_env && secret(env, api_key_env) };
  const prepared = (kind.vendor?.prepare ?? prepareAnyCli)({ project, env: { ...env, ...declared }, endpoint });
  return {
    command: kind.command,
    args: [...(kind.args ?? []), ...(prepared.args ?? [])],
    env: {
      ...declared,
      ...prepared.env,
      // Without this, a `crewline` command that the model runs would act as the person. An empty value is refused.
      [JOIN_VARIABLE]: server && "env" in server ? (server.env[JOIN_VARIABLE] ?? "") : "",
    },
    cwd,
  };
}
