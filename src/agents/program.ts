import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { JOIN_VARIABLE } from "../journal/variables.ts";
import type { Program } from "../process/launcher.ts";
import { Refusal } from "../team/refusal.ts";
import type { ModelChoice } from "../team/runs/state.ts";
import type { Settings } from "../team/settings.ts";
import { unique } from "../team/text.ts";
import type { DriverOptions } from "./drivers/driver.ts";
import { driverNamed, type Kind } from "./kinds.ts";
import { type PackageCache, packageCacheOf } from "./package-cache.ts";
import { foldersInRepository } from "./vendors/files.ts";
import type { ApiVariables, Launch, Prepared, Vendor } from "./vendors/vendor.ts";

export interface ProgramOptions
  extends Pick<ModelChoice, "endpoint" | "model">,
    Pick<DriverOptions, "server" | "readOnly"> {
  settings: Pick<Settings, "trusted_folders">;
  cwd: string;
  /** The folder that `cwd` is a worktree of. Whether the person trusts that folder decides what the CLI loads. */
  project?: string;
}

export interface AgentProgram
  extends Program,
    Pick<Prepared, "settings" | "hasServer" | "hasModel">,
    Pick<Launch, "endpoint"> {
  /** Names the credential, if Crewline's settings chose it. */
  login?: string;
  vendor?: Vendor;
  /** For a CLI that must be told in advance which hosts its sandbox may reach. */
  allowedHosts?: readonly string[];
  packageCache?: PackageCache;
}

const OPENAI_VARIABLES: ApiVariables = { url: "OPENAI_BASE_URL", key: "OPENAI_API_KEY" };

/** Sent to an endpoint that was given no key. With no key at all, a CLI would fall back on the person's login. */
const NO_KEY = "none";

function secret(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new Refusal("INVALID_CONFIG", `${name} is not set.`, "Set it, run `crewline stop`, and try again.");
}

/**
 * The variables that a kind and a pool entry set. If either chooses an endpoint or a credential, the person's own
 * credentials are blanked, so that each goes only to the endpoint that it is for.
 */
function chosenVariables(
  kind: Kind,
  { base_url, api_key_env }: NonNullable<ModelChoice["endpoint"]>,
  inherited: NodeJS.ProcessEnv,
): Pick<AgentProgram, "env" | "endpoint" | "login"> {
  const copied = Object.entries(kind.env_from ?? {}).map(([name, source]) => [name, secret(inherited, source)]);
  const declared: Record<string, string> = { ...kind.env, ...Object.fromEntries(copied) };
  const api = kind.vendor?.api ?? OPENAI_VARIABLES;
  const credentials = [api.key, ...(api.otherCredentials ?? [])];
  const isPooled = Boolean(base_url || api_key_env);
  const url = base_url ?? (api.url && declared[api.url]);
  const declaredCredential = isPooled ? undefined : credentials.find((name) => declared[name]);
  if (!isPooled && !url && !declaredCredential) return { env: declared };

  const blanks = Object.fromEntries([...credentials, ...(api.companions ?? [])].map((name) => [name, ""]));
  const env = isPooled ? { ...declared, ...blanks } : { ...blanks, ...declared };
  if (!declaredCredential) env[api.key] = api_key_env ? secret(inherited, api_key_env) : NO_KEY;
  if (api.url && url) env[api.url] = url;
  const source = api_key_env ?? (declaredCredential && (kind.env_from?.[declaredCredential] ?? declaredCredential));
  return { env, endpoint: { url }, login: source ? `the key from ${source}` : "no key" };
}

/** The command line and variables for one launch of a kind. `inherited` is the environment that it starts in. */
export function programOf(kind: Kind, options: ProgramOptions, inherited: NodeJS.ProcessEnv): AgentProgram {
  const { cwd, project = cwd, server, readOnly, model } = options;
  const { env, endpoint, login } = chosenVariables(kind, options.endpoint ?? {}, inherited);
  const isTrusted = foldersInRepository(project).some((folder) => options.settings.trusted_folders.includes(folder));
  const launch = { cwd, project, isTrusted, server, readOnly, model, endpoint, env: { ...inherited, ...env } };
  const prepared = kind.vendor?.prepare?.(launch);
  return {
    command: kind.command,
    args: [...(kind.args ?? []), ...(prepared?.args ?? [])],
    env: {
      ...env,
      ...prepared?.env,
      ...(prepared?.hasServer && server && "env" in server && server.env),
      // Without this, a `crewline` command that the model runs would act as the person. If it is empty, they all fail.
      [JOIN_VARIABLE]: server && "env" in server ? (server.env[JOIN_VARIABLE] ?? "") : "",
    },
    cwd,
    settings: prepared?.settings,
    hasServer: prepared?.hasServer,
    hasModel: prepared?.hasModel,
    endpoint,
    login,
    vendor: kind.vendor,
    allowedHosts: kind.allowed_hosts,
    packageCache: driverNamed(kind.driver).hasSandbox ? packageCacheOf(project, inherited) : undefined,
  };
}

/** What a sandbox must keep read-only. Outside git, the journal's folder in the project also holds locks and logs. */
export function pathsToProtect(journalFiles: readonly string[] = []): string[] {
  const paths = journalFiles.map((file) => (basename(dirname(file)) === ".crewline" ? dirname(file) : file));
  // A sandbox would put an empty file in place of a missing one.
  return unique(paths).filter((path) => existsSync(path));
}
