import { type Command, InvalidArgumentError, Option } from "commander";
import { configure, invite, revoke } from "../../tools/admin.ts";
import { alwaysAllow, approve } from "../../tools/approve.ts";
import { listMembers } from "../../tools/list-members.ts";
import { callTool } from "../../tools/tool.ts";
import { addCommand, type Context, inTeam, showTool } from "../command.ts";
import { textOrStdin } from "../input.ts";
import { jsonLine, show, write } from "../output.ts";

function setting(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as name=value.");
  return { ...earlier, [name.trim()]: value };
}

async function inviteOverHttp({ session, json }: Context, address: string, member: object): Promise<void> {
  const { endpointOf, registrationFor } = await import("../../mcp/http/registration.ts");
  // A bad URL must be refused before the member's old token is replaced.
  const url = endpointOf(address);
  const { data, text } = await registrationFor(url, (await callTool(session, invite, member)).token);
  await show(json, data, () => text);
}

async function inviteOrRevoke(context: Context, name: string): Promise<void> {
  const { revoke: isRevoking, url, ...profile } = context.options;
  if (isRevoking) await showTool(context, revoke, { name });
  else if (typeof url === "string") await inviteOverHttp(context, url, { name, ...profile });
  else await write(jsonLine(await callTool(context.session, invite, { name, ...profile })));
}

async function showMembers({ session, json }: Context): Promise<void> {
  const { members } = await callTool(session, listMembers, {});
  await show(json, { members }, async () => (await import("../tables.ts")).memberTable(members));
}

async function showStatus({ session, json }: Context): Promise<void> {
  const { status } = await import("../../tools/status.ts");
  const data = await callTool(session, status, {});
  await show(json, data, async () => {
    const { memberTable, taskTable } = await import("../tables.ts");
    const counts = Object.entries(data.tasks).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
    return [
      status.text(data),
      memberTable(data.members),
      `Tasks: ${counts.join(", ") || "none"}`,
      ...(data.active.length > 0 ? [taskTable(data.active)] : []),
    ].join("\n\n");
  });
}

export function addCommands(program: Command): void {
  addCommand(program, "init", "Create the team, or change its settings", [
    "crewline init",
    "crewline init --set max_tasks=10000 --set dispatch_mode=scheduled",
  ])
    .option("--set <name=value>", "a setting; an empty value restores its default", setting)
    .action(inTeam((context) => showTool(context, configure, { settings: context.options.set })));

  addCommand(program, "invite <name>", "Add a member and print its descriptor, which replaces any earlier one", [
    'CREWLINE_TEAM_JOIN="$(crewline invite alice)" claude',
    "crewline invite alice --url https://crew.example.com",
    "crewline invite alice --revoke",
  ])
    .addOption(new Option("--scope <scope>", "what it may do (default: member)").choices(["member", "operator"]))
    .option("--description <text>", "what it is for, shown in the roster")
    .option("--plan-first", "it must have a plan approved before each task")
    .option("--human", "it is a person")
    .option("--url <url>", "it joins through `crewline serve` there: print its token and registration instead")
    .addOption(
      new Option("--revoke", "end its descriptor or seat, and release its tasks").conflicts([
        "scope",
        "description",
        "planFirst",
        "human",
        "url",
      ]),
    )
    .action(inTeam(inviteOrRevoke));

  addCommand(program, "members", "List the roster", ["crewline members --json"]).action(inTeam(showMembers));

  addCommand(program, "status", "Show the roster, the work under way and what waits for an answer", [
    "crewline status",
  ]).action(inTeam(showStatus));

  addCommand(program, "approve <request> [feedback]", "Answer a plan, a permission request or a question", [
    "crewline approve req-12",
    "crewline approve req-12 --always",
    'crewline approve req-12 --reject "Keep the public API as it is"',
  ])
    .option("--reject", "say no")
    .addOption(new Option("--always", "also allow this exact command, or this host, from now on").conflicts("reject"))
    .action(
      inTeam(async (context, request_id: string, feedback?: string) => {
        const { always, reject } = context.options;
        const answer = { request_id, feedback: await textOrStdin(feedback) };
        if (always) await showTool(context, alwaysAllow, answer);
        else await showTool(context, approve, { ...answer, approved: !reject });
      }),
    );
}
