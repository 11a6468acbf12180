import { userInfo } from "node:os";
import type { ClientConfig } from "pg";
import { parse, toClientConfig } from "pg-connection-string";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { findPassword } from "./password.ts";

/** Longer than any statement should take, waiting for a team's lock included. Past it the link counts as cut. */
const ANSWER_MS = 10_000;

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** The driver reads the other PG* variables itself. */
const VARIABLES = {
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  channel_binding: "PGCHANNELBINDING",
  connect_timeout: "PGCONNECT_TIMEOUT",
};

export interface Settings {
  config: ClientConfig;
  /** Whether a server without TLS will do. */
  mayBePlain: boolean;
}

// Where a URL is malformed there is no telling which part is the password, so no refusal repeats any of it.
function malformed(cause: string): Refusal {
  const nextStep = "Write it as postgres://user@host:5432/database, with the password in PGPASSWORD or ~/.pgpass.";
  return new Refusal("INVALID_CONFIG", `The journal's URL cannot be used: ${cause}.`, nextStep);
}

function sslModeOf(parameters: URLSearchParams): string {
  const mode = parameters.get("sslmode") ?? (parameters.has("ssl") ? "verify-full" : "prefer");
  if (!SSL_MODES.includes(mode)) throw malformed(`sslmode must be one of ${SSL_MODES.join(", ")}`);
  // The driver cannot insist on channel binding. A verified certificate keeps out the same impostor.
  const mustVerify = parameters.get("channel_binding") === "require" || parameters.get("sslrootcert") === "system";
  return mustVerify ? "verify-full" : mode;
}

/** Reads a URL as psql does: what it leaves out comes from the PG* variables, and TLS is used where it is offered. */
export function readSettings(url: string): Settings {
  const { env } = process;
  if (/\/\/[^/?#]*[/?#].*@/s.test(url)) throw malformed("percent-encode each @, /, ? and # in its user and password");
  const [address, ...query] = url.trim().split("?");
  // To libpq, a plus in a URL is not a space.
  const parameters = new URLSearchParams(query.join("?").replaceAll("+", "%2B"));
  for (const [name, variable] of Object.entries(VARIABLES)) {
    if (env[variable] && !parameters.has(name)) parameters.set(name, env[variable]);
  }
  // The driver would ignore these, and connect somewhere else.
  if (parameters.has("service") || parameters.has("hostaddr")) throw malformed("service and hostaddr are not read");
  const mode = sslModeOf(parameters);
  if (parameters.get("sslrootcert") === "system") parameters.delete("sslrootcert");
  const mayBePlain = mode === "allow" || mode === "prefer";
  parameters.set("sslmode", mayBePlain ? "prefer" : mode);
  parameters.delete("uselibpqcompat");
  try {
    const given = toClientConfig(parse(`${address}?${parameters}`, { useLibpqCompat: true }));
    const config: ClientConfig = {
      ...given,
      database: parameters.get("dbname") || given.database,
      user: given.user || env.PGUSER || userInfo().username,
      password: given.password || ((connection?: object) => findPassword(url, connection)),
      fallback_application_name: "crewline",
      connectionTimeoutMillis: Number(parameters.get("connect_timeout")) * 1_000 || ANSWER_MS,
      query_timeout: ANSWER_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      pipeline: true,
    };
    return { config, mayBePlain };
  } catch (error) {
    throw malformed(error instanceof TypeError ? "it is not a valid URL" : messageOf(error));
  }
}
