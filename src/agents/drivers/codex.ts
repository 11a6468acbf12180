import type { Child, Program } from "../../process/launcher.ts";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { VERSION } from "../../version.ts";
import { describeLogin, providerConfig, sandboxConfig, serverConfig } from "../vendors/codex-thread.ts";
import { CodexOutput } from "./codex-output.ts";
import { approvals } from "./codex-permissions.ts";
import { briefOnce, type DriverOptions, notLoggedIn, type RunningCli } from "./driver.ts";
import { type Fields, fields, records, string } from "./fields.ts";
import { connectPeer, type Peer } from "./wire.ts";

/** An app server that is up. */
interface AppServer {
  child: Child;
  output: CodexOutput;
  peer: Peer;
  /** The person's configuration, as Codex reads it in this folder. */
  own: Fields;
  hasProxy: boolean;
}

/** Codex does not save this with a thread, so it goes with every start, resume and fork. */
function configOf({ own, hasProxy }: AppServer, options: DriverOptions): Fields {
  const { effort } = options;
  return {
    // Its own sub-agent tools share names with the team's.
    "agents.enabled": false,
    // Mail would otherwise abort the reply that the model is writing.
    "features.instant_interrupt": false,
    ...(effort && { model_reasoning_effort: effort }),
    ...sandboxConfig(own, hasProxy, options),
    ...providerConfig(own, options),
    ...serverConfig(own, options),
  };
}

/** Resolves to the thread's id, and to whether it still needs its brief. */
async function openThread(appServer: AppServer, options: DriverOptions): Promise<{ id: string; isBriefed: boolean }> {
  const { resume, fork, model, readOnly, brief, program } = options;
  const common = {
    model,
    permissions: readOnly ? ":read-only" : "crewline",
    approvalPolicy: "on-request",
    approvalsReviewer: "user",
    config: configOf(appServer, options),
  };
  const open = async (method: string, params: Fields): Promise<string> =>
    string(fields((await appServer.peer.request(method, { ...common, ...params })).thread).id);
  try {
    if (resume) return { id: await open("thread/resume", { threadId: resume, excludeTurns: true }), isBriefed: true };
  } catch (error) {
    // A kill early in the first turn leaves nothing to resume.
    if (!messageOf(error).includes("no rollout found")) throw error;
  }
  if (fork) {
    return {
      id: await open("thread/fork", { threadId: fork, cwd: program.cwd, excludeTurns: true }),
      isBriefed: false,
    };
  }
  // Passing `cwd` would mark the folder as trusted in the person's config. Without it, Codex uses its own folder.
  return { id: await open("thread/start", { developerInstructions: brief }), isBriefed: true };
}

/** Until it is set up, Codex makes every sandbox read-only without saying so, and each edit would wait for approval. */
async function requireWindowsSandbox(peer: Peer): Promise<void> {
  if ((await peer.request("windowsSandbox/readiness")).status === "ready") return;
  const nextStep = "Run codex in a terminal, and let it set up or update the sandbox.";
  throw new Refusal("SPAWN_FAILED", "Codex's Windows sandbox is not ready, so it could change no file.", nextStep);
}

/** An older Codex has no proxy, and an administrator can forbid it. Enabling the network would then allow every host. */
async function canUseProxy(peer: Peer): Promise<boolean> {
  const [{ data }, { requirements }] = await Promise.all([
    peer.request("experimentalFeature/list", { limit: 1_000 }),
    peer.request("configRequirements/read"),
  ]);
  const isOffered = records(data).some(({ name, stage }) => name === "network_proxy" && stage !== "removed");
  return isOffered && fields(fields(requirements).featureRequirements).network_proxy !== false;
}

async function connect(options: DriverOptions): Promise<AppServer> {
  const { program } = options;
  const child = await options.launcher.launch({ ...program, args: [...program.args, "app-server"] });
  const output = new CodexOutput(options.onEvent);
  const steer = (text: string): Promise<Fields> =>
    peer.request("turn/steer", {
      threadId: output.threadId,
      expectedTurnId: output.turnId,
      input: [{ type: "text", text }],
    });
  const peer: Peer = connectPeer(child, {
    onNotification: (method, params) => output.read(method, params),
    requests: approvals(output, steer, options),
  });
  const clientInfo = { name: "crewline", version: VERSION };
  const { platformFamily } = await peer.request("initialize", { clientInfo, capabilities: { experimentalApi: true } });
  peer.notify("initialized");
  if (platformFamily === "windows") await requireWindowsSandbox(peer);
  const own = fields((await peer.request("config/read", { cwd: program.cwd })).config);
  return { child, output, peer, own, hasProxy: await canUseProxy(peer).catch(() => false) };
}

function asToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${entries.map(([key, each]) => `${JSON.stringify(key)}=${asToml(each)}`).join(",")}}`;
}

export async function interactive(options: DriverOptions): Promise<Program> {
  const { program, server, resume = "", model, readOnly } = options;
  const appServer = await connect(options).finally(() => options.launcher.stop(0));
  // The server's variables hold its token, so the command line only names them.
  const secrets = server && "env" in server ? server.env : {};
  const config = Object.entries({
    ...configOf(appServer, options),
    default_permissions: readOnly ? ":read-only" : "crewline",
  });
  const overrides = config.map(([key, value]) => {
    const shown = fields(value).env ? { ...fields(value), env: undefined, env_vars: Object.keys(secrets) } : value;
    return `--config=${key}=${asToml(shown)}`;
  });
  // The shared daemon would start the server with the variables of whichever terminal came first.
  const args = [...program.args, "resume", resume, "--no-daemon", ...(model ? [`--model=${model}`] : []), ...overrides];
  return { ...program, args, env: { ...program.env, ...secrets } };
}

/** Codex, through its app server. */
export async function driver(options: DriverOptions): Promise<RunningCli> {
  const { program } = options;
  const appServer = await connect(options);
  const { child, output, peer, own } = appServer;
  const login = await peer.request("account/read", {});
  if (login.requiresOpenaiAuth && !login.account && !program.endpoint) throw notLoggedIn(program);

  const { id: threadId, isBriefed } = await openThread(appServer, options);
  const briefed = briefOnce(isBriefed ? undefined : options.brief);
  let choice = { model: options.model, effort: options.effort };
  let lastPush: Promise<unknown> = Promise.resolve();
  output.threadId = threadId;
  return {
    id: threadId,
    pid: child.pid,
    login: describeLogin(own, login),
    steers: true,
    hasTools: options.server !== undefined,
    exited: child.exited,
    push(id, text) {
      const input = [{ type: "text", text: briefed(text) }];
      output.expect(id);
      // If a turn is running, `turn/start` adds the message to it. So it is safe whether or not the turn has just ended.
      lastPush = peer.request("turn/start", { threadId, input, clientUserMessageId: id, ...choice }).then(
        ({ turn }) => {
          output.accepted(id, fields(turn).id);
          return fields(turn).id;
        },
        (error) => peer.isGone() || output.refused(id, messageOf(error)),
      );
    },
    async interrupt() {
      const turnId = output.turnId ?? (await lastPush);
      // This fails if the turn has just ended, and then there is nothing to interrupt.
      await peer.request("turn/interrupt", { threadId, turnId }).catch(() => {});
      // A running command outlives the interrupt.
      await peer.request("thread/backgroundTerminals/clean", { threadId });
    },
    async setModel(model, effort) {
      choice = { model, effort };
    },
  };
}
