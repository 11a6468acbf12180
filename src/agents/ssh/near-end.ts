import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { homedir } from "node:os";
import { text } from "node:stream/consumers";
import { crewlineCommand } from "../../installation.ts";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { readLines } from "../../process/json-lines.ts";
import type { Child, Exit } from "../../process/launcher.ts";
import { Link } from "../../process/ssh/link.ts";
import { newProcessTree, type ProcessTree } from "../../process/tree.ts";
import { messageOf } from "../../team/refusal.ts";
import type { Remote } from "../../team/runs/state.ts";
import { DEFAULT_SETTINGS } from "../../team/settings.ts";
import type { Check } from "../../team/tasks/check.ts";
import type { Agent, AgentOptions } from "../agent.ts";
import { string } from "../drivers/fields.ts";
import { withoutParent } from "../environment.ts";
import type { FarMethods, NearMethods, StartRequest } from "./protocol.ts";
import * as reports from "./reports.ts";
import { Tunnel } from "./tunnel.ts";

// The drivers run beside the CLI, on its host. So whatever they look up, such as a path or a trusted folder, is that
// host's, and only their events cross the link.

type AgentLink = Link<NearMethods, FarMethods>;
type Placement = Omit<StartRequest, "cwd" | "env">;

async function openLink(host: string, tree: ProcessTree): Promise<AgentLink> {
  return Link.open(host, tree, await withoutParent(process.env));
}

/** Of the team's settings only the kind travels, and of this environment only the variables that are named. */
function startRequestOf({ cwd, env: added }: RemotePlace, placement: Placement): StartRequest {
  const { settings, cli, endpoint } = placement;
  const kind = { ...settings.clis[cli], ssh: undefined };
  const named = [...Object.values(kind.env_from ?? {}), endpoint?.api_key_env ?? []].flat();
  const env = Object.fromEntries(named.map((name) => [name, process.env[name]]));
  return { ...placement, settings: { ...DEFAULT_SETTINGS, clis: { [cli]: kind } }, cwd, env: { ...env, ...added } };
}

/**
 * Starts `crewline serve` on this host's loopback. It is Crewline's own process, and with the mark of the member's tree
 * it would act as that member. It needs none, since it ends when this process does.
 */
async function startServer(team: TeamJournal): Promise<ChildProcessWithoutNullStreams> {
  const { command, args } = crewlineCommand("serve", "--json", "--port=0", "--until-eof", `--team=${team.name}`);
  const env = { ...(await withoutParent(process.env)), CREWLINE_JOURNAL: team.journal };
  return spawn(command, args, { env, cwd: homedir(), windowsHide: true });
}

async function exitOf(server: ChildProcessWithoutNullStreams): Promise<Exit> {
  const said = Promise.all([text(server.stderr), once(server, "exit")]).then(([printed]) => printed, messageOf);
  return { code: null, cause: `Crewline's server for the link has ended. ${await said}`.trim() };
}

/** Leads the link's tunnel to the server, once that listens. */
async function serveThrough({ rpc }: AgentLink, server: Pick<Child, "stdout" | "exited">): Promise<void> {
  const { hostname, port } = await new Promise<URL>((resolve, reject) => {
    readLines(server, ({ url }) => resolve(new URL(string(url))));
    void server.exited.then(({ cause }) => reject(new Error(cause)));
  });
  const tunnel = new Tunnel((packet) => rpc.notify("packet", packet));
  rpc.addMethod("packet", (report) => {
    const packet = reports.packet.parse(report);
    if (packet.opens) tunnel.join(packet.id, connect(Number(port), hostname));
    else tunnel.receive(packet);
  });
}

export interface RemotePlace extends Remote, Pick<StartRequest, "tools"> {
  /** Variables to set there. */
  env?: Record<string, string>;
}

/** `startAgent`, on another host. The agent's pid is that of ssh, and its folder reads `host:path`. */
export async function startRemoteAgent(
  team: TeamJournal,
  { tools, ...remote }: RemotePlace,
  { tree = newProcessTree(), signal, onEvent, askPermission, server: _local, ...options }: AgentOptions,
): Promise<Agent & { cwd: string }> {
  const placement = { ...options, tools };
  const link = await openLink(remote.host, tree);
  const child = tools && (await startServer(team));
  const server = child && { stdout: child.stdout, exited: exitOf(child) };
  let isStopped = false;
  const stop = async (graceMs: number): Promise<void> => {
    isStopped = true;
    await link.close(graceMs);
    child?.kill("SIGKILL");
    await server?.exited;
  };
  link.rpc.addMethod("event", (event) => (isStopped ? undefined : onEvent(reports.agentEvent.parse(event))));
  link.rpc.addMethod("askPermission", (request) => askPermission(reports.permissionRequest.parse(request)));
  const crashed = new Promise<Exit>((resolve) => {
    link.rpc.addMethod("exited", (report) => {
      const { code, cause } = reports.exit.parse(report);
      resolve({ code, cause: `On ${remote.host}: ${cause}` });
    });
  });
  try {
    if (server) await serveThrough(link, server);
    const started = reports.started.parse(
      await link.during(link.request("start", startRequestOf(remote, placement)), signal),
    );
    return {
      ...started,
      cwd: `${remote.host}:${started.cwd}`,
      pid: link.pid,
      exited: Promise.race([crashed, link.lost, ...(server ? [server.exited] : [])]),
      push: (id, text) => link.rpc.notify("push", { id, text }),
      interrupt: async () => void (await link.request("interrupt", {})),
      setModel: async (model, effort) => void (await link.request("setModel", { model, effort })),
      reportUsage: async () => void (await link.request("reportUsage", {})),
      stop,
    };
  } catch (error) {
    await stop(0);
    throw error;
  }
}

async function withLink(
  { host }: Remote,
  work: (link: AgentLink) => Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  const link = await openLink(host, newProcessTree());
  try {
    await link.during(work(link), signal);
  } finally {
    await link.close(0);
  }
}

/** `checkAgent`, on another host. */
export function checkRemoteAgent(remote: Remote, placement: Placement): Promise<void> {
  return withLink(remote, (link) => link.request("probe", startRequestOf(remote, placement)));
}

/** `runCheck`, on another host. */
export function runRemoteCheck(check: Check, remote: Remote, signal?: AbortSignal): Promise<void> {
  return withLink(remote, (link) => link.request("runCheck", { check, cwd: remote.cwd }), signal);
}
