import { Refusal } from "../../team/refusal.ts";

/** Clients read the token from here, so it is in no command line and no config file. */
const TOKEN_VARIABLE = "CREWLINE_TOKEN";

export interface Registration {
  url: string;
  token: string;
  /** Shell commands that register the server with each client. */
  claude: string;
  codex: string;
}

/** The MCP endpoint of the server at `address`, in a form that is safe between single quotes. */
export function endpointOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /['$]/.test(url.href)) {
    const cause = "--url takes a plain http:// or https:// URL, with no user or password.";
    throw new Refusal("INVALID_ARGUMENT", cause, "Give the one by which the member reaches `crewline serve`.");
  }
  if (url.pathname === "/") url.pathname = "/mcp";
  return url.href;
}

export function registrationFor(url: string, token: string): Registration {
  return {
    url,
    token,
    claude: `claude mcp add --transport http crewline '${url}' --header 'Authorization: Bearer \${${TOKEN_VARIABLE}}'`,
    codex: `codex mcp add crewline --url '${url}' --bearer-token-env-var ${TOKEN_VARIABLE}`,
  };
}

export function registrationText({ token, claude, codex }: Registration): string {
  return [
    "# Set this wherever the member's client starts. It is not shown again.",
    `export ${TOKEN_VARIABLE}=${token}`,
    "# Claude Code",
    claude,
    "# Codex",
    codex,
  ].join("\n");
}
