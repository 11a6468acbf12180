import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { DriverOptions } from "./driver.ts";
import { type Fields, fields, records, string } from "./fields.ts";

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

/** ACP has no sandbox or allow list, so the defaults that other CLIs apply themselves are applied here. */
function needsNoApproval(call: Fields, { program, server, readOnly }: DriverOptions): boolean {
  const paths = records(call.locations).map(({ path }) => string(path));
  if (call.kind === "edit")
    return !readOnly && paths.length > 0 && paths.every((path) => isProjectFile(program.cwd, path));
  const isPlainTool = call.kind === "other" || call.kind === undefined;
  return isPlainTool && server !== undefined && new RegExp(`^(mcp_+)?${server.name}_+\\w+$`).test(string(call.title));
}

export function titleOf(call: Fields): string {
  if (call.kind === "execute") return `$ ${string(fields(call.rawInput).command) || string(call.title)}`;
  return call.rawInput ? `${string(call.title)} ${JSON.stringify(call.rawInput)}` : string(call.title);
}

/** Answers `session/request_permission`, for this once only. */
export async function decide(params: Fields, options: DriverOptions): Promise<Fields> {
  const call = fields(params.toolCall);
  const title = titleOf(call);
  const changes = records(call.content).flatMap(({ path, newText }) => (path ? [string(path), string(newText)] : []));
  const request = {
    text: [title, ...changes].join("\n"),
    command: call.kind === "execute" ? title.slice(2) : undefined,
  };
  const approved = needsNoApproval(call, options) || (await options.askPermission(request)).approved;
  const option = records(params.options).find(({ kind }) => kind === (approved ? "allow_once" : "reject_once"));
  return option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" };
}
