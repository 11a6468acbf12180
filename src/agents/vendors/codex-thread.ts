import type { DriverOptions } from "../drivers/driver.ts";
import { type Fields, fields, string } from "../drivers/fields.ts";
import { SERVER_NAME } from "./vendor.ts";

// The parts of a thread's configuration that depend on the person's own. `own` is what `config/read` gives.

/** The key that Crewline has chosen for this launch. Codex reads it only through a provider that names it. */
export const KEY_VARIABLE = "CODEX_API_KEY";

/** A provider of its own keeps the person's login and headers away from the chosen endpoint, and the reverse. */
export function providerConfig(own: Fields, { program: { endpoint } }: DriverOptions): Fields {
  if (!endpoint) return {};
  const usual = fields(fields(own.model_providers)[string(own.model_provider)]);
  const provider = endpoint.url
    ? { base_url: endpoint.url }
    : {
        base_url: string(usual.base_url ?? own.openai_base_url) || "https://api.openai.com/v1",
        ...(usual.query_params ? { query_params: usual.query_params } : {}),
      };
  return {
    model_provider: "crewline",
    "model_providers.crewline": { ...provider, name: "crewline", env_key: KEY_VARIABLE, wire_api: "responses" },
  };
}

/**
 * The team's server. Codex merges it into the person's entry of the same name, and rejects a mix of URL and command.
 * An entry of the other sort is therefore switched off, and the team's server takes another name.
 */
export function serverConfig(own: Fields, { server }: DriverOptions): Fields {
  const registered = fields(own.mcp_servers)[SERVER_NAME];
  const switchedOff = registered ? { [`mcp_servers.${SERVER_NAME}.enabled`]: false } : {};
  if (!server) return switchedOff;
  const entry = {
    ...("url" in server
      ? { url: server.url, http_headers: server.headers }
      : { command: server.command, args: server.args, env: server.env }),
    enabled: true,
    required: true,
    default_tools_approval_mode: "approve",
    omit_tools_from: ["deferred", "code_mode"],
    tool_timeout_sec: server.timeoutSeconds,
  };
  // Two entries by URL would merge, but the person's token would then be sent in place of the teammate's.
  const clashes = registered && ("url" in server || fields(registered).url);
  return clashes
    ? { ...switchedOff, [`mcp_servers.${server.name}_team`]: entry }
    : { [`mcp_servers.${server.name}`]: entry };
}

/**
 * Codex's `workspace-write` sandbox with the person's changes to it, as a profile, since only a profile can protect a
 * path. Unless the person has opened the network, commands reach only the allowed hosts, through Codex's proxy.
 */
export function sandboxConfig(own: Fields, hasProxy: boolean, options: DriverOptions): Fields {
  const { writableRoots = [], protectedRoots = [] } = options;
  const { allowedHosts = [], packageCache } = options.program;
  const changes = fields(own.sandbox_workspace_write);
  const ownRoots = Array.isArray(changes.writable_roots) ? changes.writable_roots : [];
  const isOpen = changes.network_access === true;
  // On Linux the proxy also gives each command a private loopback, which tests need. Elsewhere that would be the host's.
  const isLinux = process.platform === "linux";
  const usesProxy = hasProxy && !isOpen && (isLinux || allowedHosts.length > 0);
  const domains = Object.fromEntries(allowedHosts.map((host) => [host, "allow"]));
  const writable = [...ownRoots, ...writableRoots, ...(packageCache ? [packageCache.folder] : [])];
  const variables = Object.entries(packageCache?.variables ?? {});
  return {
    ...(usesProxy && { "features.network_proxy": true }),
    ...Object.fromEntries(variables.map(([name, value]) => [`shell_environment_policy.set.${name}`, value])),
    "permissions.crewline": {
      extends: ":workspace",
      network: usesProxy ? { enabled: true, allow_local_binding: isLinux, domains } : { enabled: isOpen },
      filesystem: {
        ...(changes.exclude_slash_tmp ? { ":slash_tmp": "read" } : {}),
        ...(changes.exclude_tmpdir_env_var ? { ":tmpdir": "read" } : {}),
        ...Object.fromEntries(writable.map((path) => [path, "write"])),
        ...Object.fromEntries(protectedRoots.map((path) => [path, "read"])),
      },
    },
  };
}

/** Names the login in Codex's `account/read`, without the person's address. */
export function describeLogin(own: Fields, { requiresOpenaiAuth, account }: Fields): string {
  const { type, planType } = fields(account);
  if (!requiresOpenaiAuth) return `the provider ${string(own.model_provider)}`;
  return type === "chatgpt" ? `a ChatGPT ${string(planType)} subscription` : "Codex's stored API key";
}
