import { loadVendors } from "../../agents/vendors/index.ts";
import { Refusal } from "../../team/refusal.ts";

/** Clients read the token from here, so it is in no command line and no config file. */
const TOKEN_VARIABLE = "CREWLINE_TOKEN";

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

/** How a member registers the server at `url` with each client: as data, by vendor, and as a shell script. */
export async function registrationFor(
  url: string,
  token: string,
): Promise<{ data: Record<string, string>; text: string }> {
  const data: Record<string, string> = { url, token };
  const lines = [
    "# Set this wherever the member's client starts. It is not shown again.",
    `export ${TOKEN_VARIABLE}=${token}`,
  ];
  for (const [name, { title, registerUrl }] of await loadVendors()) {
    if (!registerUrl) continue;
    data[name] = registerUrl(url, TOKEN_VARIABLE);
    lines.push(`# ${title}`, data[name]);
  }
  return { data, text: lines.join("\n") };
}
