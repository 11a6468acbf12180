import { once } from "node:events";
import { type AddressInfo, createServer, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { runCheck } from "../../process/check.ts";
import { connectRpc } from "../../process/json-lines.ts";
import { folderOnHost } from "../../process/ssh/folder.ts";
import { LEASE_MS } from "../../process/ssh/lease.ts";
import type { ProcessTree } from "../../process/tree.ts";
import { worktreeHandlers } from "../../worktrees/remote/far.ts";
import { type Agent, type AgentOptions, checkAgent, startAgent } from "../agent.ts";
import type { FarEnd, StartRequest } from "./protocol.ts";
import { Tunnel } from "./tunnel.ts";

const HEARTBEAT_MS = 2_000;
/** The most that a process gets after SIGTERM. It must fit well between the end of the lease and its lapse. */
const GRACE_MS = 2_000;
const FAREWELL_MS = 1_000;
const LOOPBACK = "127.0.0.1";

function placed(order: StartRequest): StartRequest {
  const env = { ...process.env, ...order.env };
  // A proxy could not reach the tunnel, and must not see the token.
  const direct = [env.no_proxy ?? env.NO_PROXY, LOOPBACK].filter(Boolean).join(",");
  const unproxied = direct.startsWith("*") ? {} : { no_proxy: direct, NO_PROXY: direct };
  return { ...order, cwd: folderOnHost(order.cwd), env: { ...env, ...unproxied } };
}

/** Counts from when a heartbeat was sent, so that an answer that was held up on the way buys no time. */
async function holdLease(rpc: FarEnd, onExpiry: () => void): Promise<never> {
  let expiry = setTimeout(onExpiry, LEASE_MS);
  for (;;) {
    const next = setTimeout(onExpiry, LEASE_MS);
    await rpc.request("heartbeat", {});
    clearTimeout(expiry);
    expiry = next;
    await sleep(HEARTBEAT_MS);
  }
}

async function openTunnel(rpc: FarEnd): Promise<string> {
  const tunnel = new Tunnel((packet) => rpc.notify("packet", packet));
  rpc.addMethod("packet", (packet) => tunnel.receive(packet));
  const listener = createServer((socket) => tunnel.open(socket)).listen(0, LOOPBACK);
  await once(listener, "listening");
  return `http://${LOOPBACK}:${(listener.address() as AddressInfo).port}/mcp`;
}

async function start(
  rpc: FarEnd,
  { tools, ...order }: StartRequest,
  control: Pick<AgentOptions, "tree" | "signal">,
): Promise<Agent> {
  const agent = await startAgent({
    ...order,
    ...control,
    server: tools && { ...tools, url: await openTunnel(rpc) },
    onEvent: (event) => rpc.notify("event", event),
    askPermission: async (request) => rpc.request("askPermission", request),
  });
  void agent.exited.then((exit) => rpc.notify("exited", exit));
  rpc.addMethod("push", ({ id, text }) => agent.push(id, text));
  rpc.addMethod("interrupt", () => agent.interrupt());
  rpc.addMethod("setModel", ({ model, effort }) => agent.setModel(model, effort));
  rpc.addMethod("reportUsage", () => agent.reportUsage?.());
  return agent;
}

/** Works for the Crewline at the other end of stdio, until that says to stop, hangs up or falls silent. */
export async function workForNearEnd(tree: ProcessTree): Promise<void> {
  // On a dead link, a write to process.stdout would block, and the lease could never run out.
  const output = new Socket({ fd: 1, readable: false });
  // A login script may have left a line open.
  output.write("\n");
  const untyped = connectRpc({ stdin: output, stdout: process.stdin });
  const rpc: FarEnd = untyped;
  const ending = new AbortController();
  const { signal } = ending;
  let starting: Promise<Agent> | undefined;
  /** Jobs that may run commands, which must have ended before this process does. */
  const jobs: Promise<unknown>[] = [];
  const track = <T>(job: Promise<T>): Promise<T> => {
    jobs.push(job);
    return job;
  };

  rpc.addMethod("probe", (order) => checkAgent(placed(order)));
  rpc.addMethod("start", async (given) => {
    const order = placed(given);
    starting = start(rpc, order, { tree, signal });
    const { id, steers, hasTools, login } = await starting;
    return { id, steers, hasTools, login, cwd: order.cwd };
  });
  rpc.addMethod("runCheck", ({ check, cwd }) => track(runCheck(check, folderOnHost(cwd), signal)));
  for (const [name, handle] of Object.entries(worktreeHandlers(signal))) {
    untyped.addMethod(name, (params) => track<unknown>(handle(params)));
  }

  const graceMs = await new Promise<number>((end) => {
    const giveUp = (): void => end(GRACE_MS);
    rpc.addMethod("end", ({ graceMs }) => end(Math.min(graceMs, GRACE_MS)));
    void holdLease(rpc, giveUp);
    output.on("error", giveUp);
    process.stdin.on("end", giveUp).on("error", giveUp);
    for (const name of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(name, giveUp);
  });
  process.stdin.pause();
  ending.abort();
  await Promise.allSettled([starting?.then((agent) => agent.stop(graceMs)), ...jobs]);
  rpc.notify("ended", {});
  await Promise.race([new Promise((flushed) => output.write("", flushed)), sleep(FAREWELL_MS)]);
}
