import { describeCall } from "./claude-output.ts";
import type { Decision, DriverOptions, PermissionRequest } from "./driver.ts";
import { type Fields, fields, string } from "./fields.ts";

/** What Claude Code gives when it cannot parse a command. Its other reasons are the person's rules and hooks. */
const ROUTINE_REASONS: unknown[] = [undefined, "other", "subcommandResults"];

/** Whether `sandbox.excludedCommands` could take a command out of the sandbox. In doubt, the answer is yes. */
function mayBeExcluded(command: string, patterns: unknown): boolean {
  if (!Array.isArray(patterns)) return true;
  const unquoted = command.replace(/\\\n|["'\\]/g, "");
  const programs = patterns.map((pattern) => string(pattern).split(/[\s:*]/)[0] ?? "");
  return programs.some((program) => unquoted.includes(program) || command.includes("$'"));
}

/** `sandbox` is Claude Code's own account of its sandbox, which is off wherever it cannot run. */
function staysInSandbox({ tool_name: tool, input }: Fields, sandbox: Fields): boolean {
  const { command, dangerouslyDisableSandbox } = fields(input);
  if (tool !== "Bash" || dangerouslyDisableSandbox || sandbox.enabled !== true) return false;
  return !mayBeExcluded(string(command), sandbox.excluded_commands);
}

function isRoutine(request: Fields, sandbox: Fields): boolean {
  const { decision_reason_type: type, decision_reason_code: code, matched_ask_rule: rule } = request;
  return sandbox.mode === "auto-allow" && ROUTINE_REASONS.includes(type) && !code && !rule;
}

function describe({ tool_name: tool, input, decision_reason: cause }: Fields): PermissionRequest {
  const { command, description, host, url } = fields(input);
  if (tool === "SandboxNetworkAccess") return { text: `Connect to ${string(host)}`, host: string(host).toLowerCase() };
  const text = describeCall(tool, input);
  const reason = string(description) || string(cause) || undefined;
  if (tool === "WebFetch" && URL.canParse(string(url))) return { text, reason, host: new URL(string(url)).hostname };
  return { text, reason, command: tool === "Bash" || tool === "PowerShell" ? string(command) : undefined };
}

/**
 * Decides a `can_use_tool` request. Claude Code asks about any command that it cannot parse, such as a loop or a
 * heredoc, even if the sandbox will hold it. Those are approved here.
 */
export async function decide(
  request: Fields,
  readSandbox: () => Promise<Fields>,
  { askPermission }: DriverOptions,
): Promise<Decision> {
  const sandbox = request.tool_name === "Bash" ? await readSandbox().catch(() => ({})) : {};
  const isSandboxed = staysInSandbox(request, sandbox);
  if (isSandboxed && isRoutine(request, sandbox)) return { approved: true };
  const unsandboxed = !isSandboxed && request.tool_name !== "SandboxNetworkAccess";
  return askPermission({ ...describe(request), unsandboxed });
}
