import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type {
  Diff,
  RequestPermissionOutcome,
  RequestPermissionRequest,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { commandOf, titleOf } from "./acp-output.ts";
import type { DriverOptions } from "./driver.ts";

/** Folders such as .git and .gemini hold settings and hooks, so writing there is as good as running a command. */
const HIDDEN = /(^|[\\/])\./;

function realPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

function isProjectFile(cwd: string, path: string): boolean {
  const inside = relative(realPath(cwd), realPath(resolve(cwd, path)));
  return path !== "" && !isAbsolute(inside) && !HIDDEN.test(inside);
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

/** Answers `session/request_permission`, for this one call only. */
export async function decide(
  { toolCall: call, options: choices }: RequestPermissionRequest,
  options: DriverOptions,
): Promise<RequestPermissionOutcome> {
  const changes = diffsOf(call).flatMap(({ path, newText }) => [path, newText]);
  const request = { text: [titleOf(call), ...changes].join("\n"), command: commandOf(call) };
  const approved = needsNoApproval(call, options) || (await options.askPermission(request)).approved;
  const choice = choices.find(({ kind }) => kind === (approved ? "allow_once" : "reject_once"));
  return choice ? { outcome: "selected", optionId: choice.optionId } : { outcome: "cancelled" };
}
