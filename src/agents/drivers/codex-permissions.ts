import { shellCommand } from "./codex-command.ts";
import type { CodexOutput } from "./codex-output.ts";
import type { DriverOptions, PermissionRequest } from "./driver.ts";
import { type Fields, fields, string } from "./fields.ts";
import { pathWithin } from "./paths.ts";
import type { PeerHandlers } from "./wire.ts";

const FORCED_REMOVAL = /\brm( +-\w+)* +(-\w*f|--force)/;

/** Codex runs every command that is approved outside its sandbox, whatever it asked about. */
function commandRequest(params: Fields, folder: string): PermissionRequest {
  const { kind = "command", networkApprovalContext: network, reason } = params;
  const host = string(fields(network).host).toLowerCase();
  if (host) return { text: `Connect to ${host}`, host, unsandboxed: false };
  const [command, cwd] = [shellCommand(params.command), string(params.cwd) || folder];
  return {
    text: cwd === folder ? `$ ${command}` : `$ ${command}\n(in ${cwd})`,
    // An allowed command is not the same command in another project, or as input to one that is running.
    command: kind === "command" && pathWithin(folder, cwd) !== undefined ? command : undefined,
    unsandboxed: true,
    // A model that wants to leave the sandbox gives a reason. Without one, it is Codex that objects to `rm -f`.
    isForcedRemoval: !reason && FORCED_REMOVAL.test(command),
  };
}

/** Answers the app server's requests. Its answers carry no text, so `steer` adds any feedback to the turn. */
export function approvals(
  output: CodexOutput,
  steer: (text: string) => Promise<unknown>,
  { askPermission, program }: DriverOptions,
): PeerHandlers["requests"] {
  async function ask(request: PermissionRequest, params: Fields): Promise<boolean> {
    const grants = [params.permissions, params.additionalPermissions, params.grantRoot].filter(Boolean);
    const text = [request.text, ...grants.map((grant) => `Further access: ${JSON.stringify(grant)}`)].join("\n");
    const { approved, feedback } = await askPermission({
      ...request,
      text,
      reason: string(params.reason) || undefined,
    });
    // This fails only if the turn has ended, and then the answer no longer matters.
    if (feedback) await steer(feedback).catch(() => {});
    return approved;
  }
  const decision = (approved: boolean): object => ({ decision: approved ? "accept" : "decline" });
  return {
    "item/commandExecution/requestApproval": async (params) =>
      decision(await ask(commandRequest(params, program.cwd), params)),
    "item/fileChange/requestApproval": async (params) =>
      decision(await ask({ text: output.calls.get(params.itemId) ?? "Edit files", unsandboxed: true }, params)),
    async "item/permissions/requestApproval"(params) {
      const approved = await ask({ text: "Widen the sandbox for this turn", unsandboxed: true }, params);
      return { permissions: approved ? params.permissions : {}, scope: "turn" };
    },
    async "mcpServer/elicitation/request"(params) {
      const { codex_approval_kind: kind, tool_params: input = {} } = fields(params._meta);
      const request = { text: `${string(params.message)} ${JSON.stringify(input)}`, unsandboxed: true };
      return { action: kind === "mcp_tool_call" && (await ask(request, {})) ? "accept" : "decline", content: null };
    },
  };
}
