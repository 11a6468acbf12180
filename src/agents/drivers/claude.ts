import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { readLines, writeLine } from "../../process/json-lines.ts";
import type { Child, Program } from "../../process/launcher.ts";
import { messageOf } from "../../team/refusal.ts";
import type { AgentProgram } from "../program.ts";
import { describeLogin, editRules } from "../vendors/claude.ts";
import { ClaudeOutput } from "./claude-output.ts";
import { decide } from "./claude-permissions.ts";
import { briefOnce, type DriverOptions, type McpServer, notLoggedIn, type RunningCli } from "./driver.ts";
import { type Fields, fields, records, string } from "./fields.ts";

const SERVER_POLL_MS = 5;
const STREAMING = [
  "--print",
  "--verbose",
  "--input-format=stream-json",
  "--output-format=stream-json",
  "--permission-prompt-tool=stdio",
];

/** These would compete with the team's own mail, tasks and worktrees, or wait for a person who is not there. */
const CLASHING_TOOLS = [
  ...["SendMessage", "ListAgents", "Workflow", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
  ...["AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree"],
  ...["CronCreate", "ScheduleWakeup"],
];
const EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"];

function settingsOf({ program, server, readOnly, writableRoots = [], protectedRoots = [] }: DriverOptions): object {
  const filesystem = readOnly
    ? { denyWrite: [program.cwd, ...protectedRoots] }
    : {
        allowWrite: [...writableRoots, ...(program.packageCache ? [program.packageCache.folder] : [])],
        denyWrite: protectedRoots,
      };
  return {
    ...program.settings,
    crossSessionInbound: "refuse",
    permissions: {
      allow: server ? [`mcp__${server.name}`] : [],
      // The editing tools do not run in the sandbox.
      deny: protectedRoots.flatMap(editRules),
    },
    // Where the sandbox cannot run, each command that is not plainly harmless asks for permission instead.
    sandbox: { enabled: true, autoAllowBashIfSandboxed: true, filesystem },
  };
}

function argumentsOf(options: DriverOptions, id: string): string[] {
  const { resume, fork, model, effort, readOnly } = options;
  const origin = fork ? [`--resume=${fork}`, "--fork-session"] : [];
  return [
    ...options.program.args,
    ...(resume ? [`--resume=${id}`] : [...origin, `--session-id=${id}`]),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
    `--permission-mode=${readOnly ? "default" : "acceptEdits"}`,
    `--disallowedTools=${[...CLASHING_TOOLS, ...(readOnly ? EDITING_TOOLS : [])].join(",")}`,
    `--settings=${JSON.stringify(settingsOf(options))}`,
  ];
}

/** Claude Code runs the script in CLAUDE_ENV_FILE before each command. */
function variablesOf({ env, packageCache }: AgentProgram): Record<string, string> {
  return { ...(packageCache && { CLAUDE_ENV_FILE: packageCache.script }), ...env };
}

type Control = (request: Fields) => Promise<Fields>;

/** Without client_composed, "/clear" would run as a command and "@path" would inline a file. */
function say(child: Child, content: string, uuid?: string): void {
  const message = { role: "user", content };
  writeLine(child, { type: "user", uuid, client_composed: true, parent_tool_use_id: null, message });
}

/** Reads the child's output, and returns the way to send it control requests. */
function connect(child: Child, output: ClaudeOutput, options: DriverOptions): Control {
  const waiting = new Map<unknown, (response: Fields) => void>();
  let gone: Fields | undefined;
  void child.exited.then(({ cause }) => {
    gone = { error: cause };
    for (const settle of waiting.values()) settle(gone);
  });
  readLines(child, (line) => {
    if (line.type === "control_response") waiting.get(fields(line.response).request_id)?.(fields(line.response));
    else if (line.type !== "control_request") output.read(line);
    else {
      void answer(fields(line.request)).then((response) =>
        writeLine(child, { type: "control_response", response: { ...response, request_id: line.request_id } }),
      );
    }
  });

  async function answer(request: Fields): Promise<Fields> {
    if (request.subtype !== "can_use_tool") return { subtype: "error", error: "Not supported" };
    const { approved, feedback } = await decide(request, () => control({ subtype: "get_sandbox_dialog" }), options);
    // Only the denial of a tool call carries a message to the model. Other feedback joins the turn at its next step.
    if (feedback && (approved || request.tool_name === "SandboxNetworkAccess")) say(child, feedback);
    const response = approved ? { behavior: "allow" } : { behavior: "deny", message: feedback || "Permission denied." };
    return { subtype: "success", response };
  }

  async function control(request: Fields): Promise<Fields> {
    const request_id = randomUUID();
    writeLine(child, { type: "control_request", request_id, request });
    const reply = gone ?? (await new Promise<Fields>((settle) => waiting.set(request_id, settle)));
    waiting.delete(request_id);
    if (reply.subtype !== "success") throw new Error(string(reply.error));
    return fields(reply.response);
  }

  return control;
}

/** Puts the server on the command line, so that it starts alongside the CLI. Its secrets go in variables. */
function serverConfig({ name, timeoutSeconds, ...way }: McpServer): Pick<Program, "args" | "env"> {
  const env: Record<string, string> = {};
  function byVariable(values: Record<string, string>, prefix = ""): Record<string, string> {
    for (const [key, value] of Object.entries(values)) env[prefix + key] = value;
    return Object.fromEntries(Object.keys(values).map((key) => [key, `\${${prefix}${key}}`]));
  }
  const reach =
    "url" in way
      ? { type: "http", ...way, headers: byVariable(way.headers, "CREWLINE_HEADER_") }
      : { type: "stdio", ...way, env: byVariable(way.env) };
  // Each tool sets `alwaysLoad` itself. Setting it here would make the CLI wait for the server before it starts.
  const mcpServers = { [name]: { ...reach, timeout: timeoutSeconds * 1_000 } };
  return { args: [`--mcp-config=${JSON.stringify({ mcpServers })}`], env };
}

async function awaitServer(control: Control, { name }: McpServer): Promise<void> {
  for (;;) {
    const { mcpServers } = await control({ subtype: "mcp_status" });
    const { status, error } = records(mcpServers).find((each) => each.name === name) ?? {};
    if (status === "connected") return;
    if (status !== "pending") {
      throw new Error(
        `Claude Code could not start the ${name} server: ${string(error ?? status) || "it is not listed"}`,
      );
    }
    await sleep(SERVER_POLL_MS);
  }
}

async function start(options: DriverOptions): Promise<RunningCli> {
  const { program, server, brief, resume, fork } = options;
  const id = resume ?? randomUUID();
  const { args = [], env } = server ? serverConfig(server) : {};
  const child = await options.launcher.launch({
    ...program,
    args: [...argumentsOf(options, id), ...STREAMING, ...args],
    env: { ...variablesOf(program), ...env },
  });
  const output = new ClaudeOutput(options.onEvent);
  const control = connect(child, output, options);
  const account = fields((await control({ subtype: "initialize", appendSystemPrompt: brief })).account);
  if (account.apiProvider === "firstParty" && account.tokenSource === "none" && !account.apiKeySource) {
    throw notLoggedIn(program);
  }
  if (server) await awaitServer(control, server);
  // A fork keeps the system prompt of its origin.
  const briefed = briefOnce(fork && !resume ? brief : undefined);
  return {
    id,
    pid: child.pid,
    login: describeLogin(account),
    steers: true,
    hasTools: server !== undefined,
    exited: child.exited,
    push(uuid, text) {
      output.unseen.add(uuid);
      say(child, briefed(text), uuid);
    },
    async interrupt() {
      await control({ subtype: "interrupt", cancel_queued: true });
      output.noteInterrupt();
    },
    async reportUsage() {
      // Without these flags it would scan a week of transcripts, and hold up an interrupt meanwhile.
      const { session } = await control({ subtype: "get_usage", skip_behaviors: true, detached: true });
      output.readTotal(fields(session).model_usage);
    },
    async setModel(model, effortLevel) {
      if (model) await control({ subtype: "set_model", model });
      if (effortLevel) await control({ subtype: "apply_flag_settings", settings: { effortLevel } });
    },
  };
}

/** Claude Code, through its stream-json mode. */
export async function driver(options: DriverOptions): Promise<RunningCli> {
  try {
    return await start(options);
  } catch (error) {
    // A kill early in the first turn leaves nothing to resume.
    if (!options.resume || !messageOf(error).includes("No conversation found")) throw error;
    return start({ ...options, resume: undefined });
  }
}

export async function interactive(options: DriverOptions): Promise<Program> {
  const { program, server, resume = "" } = options;
  const { args = [], env } = server ? serverConfig(server) : {};
  return { ...program, args: [...argumentsOf(options, resume), ...args], env: { ...variablesOf(program), ...env } };
}
