import { TEAM_VARIABLES } from "../journal/variables.ts";
import { isRecord } from "../team/parse.ts";
import { splitList, unique } from "../team/text.ts";
import { SettingsFile } from "./settings/file.ts";

const POSTGRES = splitList(`PGHOST, PGPORT, PGDATABASE, PGUSER, PGPASSWORD, PGPASSFILE, PGOPTIONS, PGCONNECT_TIMEOUT,
  PGSSLMODE, PGSSLROOTCERT, PGSSLCERT, PGSSLKEY, PGCHANNELBINDING`);

/** A lead's server launches its teammates, who need the user's settings, logins and way to the network. */
const TEAMMATES = splitList(`CODEX_HOME, CODEX_API_KEY, OPENAI_API_KEY, OPENAI_BASE_URL,
  CLAUDE_CONFIG_DIR, CLAUDE_CODE_OAUTH_TOKEN, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_BASE_URL,
  GEMINI_CLI_HOME, GEMINI_API_KEY, GOOGLE_API_KEY, GOOGLE_CLOUD_PROJECT, GOOGLE_GEMINI_BASE_URL,
  HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy, NODE_EXTRA_CA_CERTS, SSH_AUTH_SOCK, XDG_RUNTIME_DIR, CLAUDE_CODE_TMPDIR`);

/** A teammate must not report or update where the user has said no. */
const OPT_OUTS = splitList(`DO_NOT_TRACK, DISABLE_TELEMETRY, DISABLE_ERROR_REPORTING, DISABLE_AUTOUPDATER,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC`);

/** Codex gives a server only the variables that it is told to. These are names: no value is ever stored. */
export function forwardedBy(codexConfig: string): string[] {
  const providers = new SettingsFile(codexConfig).get(["model_providers"]);
  const keys = Object.values(isRecord(providers) ? providers : {}).flatMap((provider) =>
    isRecord(provider) && typeof provider.env_key === "string" ? provider.env_key : [],
  );
  return unique([...TEAM_VARIABLES, ...POSTGRES, ...TEAMMATES, ...OPT_OUTS, ...keys]);
}
