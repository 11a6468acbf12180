import type { Diff, PermissionOption, RequestPermissionOutcome, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { commandOf, titleOf } from "./acp-output.ts";
import type { Decision, DriverOptions } from "./driver.ts";
import { fields, string } from "./fields.ts";
import { pathWithin } from "./paths.ts";

/** Folders such as .git and .gemini hold settings and hooks, so writing there is as good as running a command. */
const HIDDEN = /(^|[\\/])\./;

function isProjectFile(cwd: string, path: string): boolean {
  const inside = pathWithin(cwd, path);
  return path !== "" && inside !== undefined && !HIDDEN.test(inside);
}

function diffsOf({ content }: ToolCallUpdate): Diff[] {
  return (content ?? []).filter((part) => part.type === "diff");
}

/** Hermes names an edit's files only in its diff, and joins those of a patch with commas. Both readings must be safe. */
function pathsOf(call: ToolCallUpdate): string[] {
  return [...(call.locations ?? []), ...diffsOf(call)].flatMap(({ path }) => [path, ...path.split(", ")]);
}

/** ACP has no sandbox or allow list, so the defaults that other CLIs apply themselves are applied here. */
function needsNoApproval(call: ToolCallUpdate, { program, server, readOnly }: DriverOptions): boolean {
  const onlyLooks = call.kind === "read" || call.kind === "search";
  if (call.kind === "edit" || onlyLooks) {
    const paths = pathsOf(call);
    return (onlyLooks || !readOnly) && paths.length > 0 && paths.every((path) => isProjectFile(program.cwd, path));
  }
  const isPlainTool = (call.kind ?? "other") === "other";
  return isPlainTool && server !== undefined && new RegExp(`^(mcp_+)?${server.name}_+\\w+$`).test(call.title ?? "");
}

export async function decide(call: ToolCallUpdate, options: DriverOptions): Promise<Decision> {
  if (needsNoApproval(call, options)) return { approved: true };
  const changes = diffsOf(call).flatMap(({ path, newText }) => [path, newText]);
  return options.askPermission({
    text: [titleOf(call), ...changes].join("\n"),
    reason: string(fields(call.rawInput).description) || undefined,
    command: commandOf(call),
    unsandboxed: true,
  });
}

/** The answer to `session/request_permission`, for this one call only. */
export function outcomeOf({ approved }: Decision, choices: PermissionOption[]): RequestPermissionOutcome {
  const choice = choices.find(({ kind }) => kind === (approved ? "allow_once" : "reject_once"));
  return choice ? { outcome: "selected", optionId: choice.optionId } : { outcome: "cancelled" };
}
