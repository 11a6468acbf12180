import { PORTS_PER_WORKTREE } from "../team/limits.ts";
import type { CliKind } from "../team/runs/settings.ts";
import type { PermissionRequest } from "./drivers/driver.ts";

/** No quote, variable, pattern or operator, in a POSIX shell or in PowerShell: what is checked is what runs. */
const PLAIN_ARGUMENTS = /^( +[\w@%+=:,./\\-]+)* *$/;

/** A `curl` that prints one URL on this host. None of these options writes a file or follows a redirect. */
const LOCAL_CURL =
  /^curl(?: -[sSfiIv]+)* (["']?)(?:http:\/\/)?(?:localhost|127\.0\.0\.1):(\d+|\$CREWLINE_PORT)(?:\/[\w%+=:,./?-]*)?\1$/;

function isAllowed(command: string, allowed: readonly string[]): boolean {
  return allowed.some((start) => command.startsWith(start) && PLAIN_ARGUMENTS.test(command.slice(start.length)));
}

/** `*.example.com` stands for every name below example.com, but not for example.com itself. */
function isAllowedHost(host: string, allowed: readonly string[]): boolean {
  return allowed.some((entry) => (entry.startsWith("*.") ? host.endsWith(entry.slice(1)) : host === entry));
}

/** Each sandboxed command has a network of its own, so a teammate must leave the sandbox to reach its own server. */
function readsOwnPort(command: string, firstPort: number): boolean {
  const [, quote, port] = LOCAL_CURL.exec(command) ?? [];
  const number = port === "$CREWLINE_PORT" && quote !== "'" ? firstPort : Number(port);
  return number >= firstPort && number < firstPort + PORTS_PER_WORKTREE;
}

/** Whether the kind's settings answer a request with yes. `env` is the agent's environment. */
export function isPreapproved({ command, host }: PermissionRequest, kind: CliKind, env: NodeJS.ProcessEnv): boolean {
  if (kind.permission_mode === "allow") return true;
  if (host) return isAllowedHost(host, kind.allowed_hosts ?? []);
  if (!command) return false;
  return isAllowed(command, kind.allowed_commands ?? []) || readsOwnPort(command, Number(env.CREWLINE_PORT || NaN));
}
