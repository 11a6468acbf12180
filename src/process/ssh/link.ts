import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { JSONRPCServerAndClient, TypedJSONRPCServerAndClient } from "json-rpc-2.0";
import { builtFile } from "../../installation.ts";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { asSentence } from "../../team/runs/lifecycle.ts";
import { connectRpc } from "../json-lines.ts";
import { type Child, type Exit, type Launcher, localLauncher } from "../launcher.ts";
import type { ProcessTree } from "../tree.ts";
import { LAPSE_MS, LEASE_MS } from "./lease.ts";

const LOGIN_PATIENCE_MS = 60_000;
/** What a shell exits with when it cannot find a command. */
const NO_NODE = 127;

/** These win over the person's ssh config. All the rest of it applies. */
const OPTIONS = [
  "BatchMode=yes",
  "StrictHostKeyChecking=yes",
  "ConnectTimeout=15",
  "RequestTTY=no",
  "RemoteCommand=none",
  // The person's own sessions want those ports, and must not hang on a master that a stop would end.
  "ClearAllForwardings=yes",
  "ControlMaster=no",
].flatMap((option) => ["-o", option]);

/** Runs the first `length` characters of stdin. It holds nothing that any login shell would read as special. */
function loader(length: number): string {
  const script = `
    if (parseInt(process.versions.node) < 20) process.exit(${NO_NODE});
    const patience = setTimeout(process.exit, ${LOGIN_PATIENCE_MS}, 1);
    globalThis.program = "";
    process.stdin.setEncoding("utf8").on("data", function load(text) {
      if ((program += text).length < ${length}) return;
      clearTimeout(patience);
      process.stdin.off("data", load);
      new Function(program)();
    });`;
  return `node -e '${script.replace(/\s+/g, " ")}'`;
}

const ADVICE: [symptom: RegExp, nextStep: (host: string) => string][] = [
  [/host key/i, (host) => `Run \`ssh ${host}\` in a terminal, and check the key that it shows.`],
  [/Permission denied/, (host) => `Set up a key or an agent, so that \`ssh ${host}\` asks for nothing.`],
];

function failureToLogIn(host: string, { code, cause }: Exit): Refusal {
  if (code === NO_NODE) {
    const nextStep = `Install it so that \`ssh ${host} node --version\` shows it.`;
    return new Refusal("SSH_FAILED", `${host} has no Node 20 or later on its PATH.`, nextStep);
  }
  const advice = ADVICE.find(([symptom]) => symptom.test(cause))?.[1](host);
  const nextStep = advice ?? `Check that \`ssh ${host} node --version\` works.`;
  return new Refusal("SSH_FAILED", asSentence(`No login on ${host}: ${cause.replaceAll("\r", "")}`), nextStep);
}

/** Waits out the lease of an earlier supervisor's link, whose far end can no longer say that it has ended. */
export function awaitLapse(): Promise<void> {
  return sleep(LAPSE_MS);
}

/** The type that json-rpc-2.0 takes for a table of methods, and does not export. */
type Methods = JSONRPCServerAndClient extends TypedJSONRPCServerAndClient<infer Table, infer _> ? Table : never;

/** One ssh process, with Crewline's far end behind it. That lives for as long as its heartbeats are answered. */
export class Link<Near extends Methods, Far extends Methods> {
  readonly pid: number | undefined;
  /** Resolves when the far end can no longer be heard. */
  readonly lost: Promise<Exit>;
  readonly #rpc: JSONRPCServerAndClient;
  readonly #host: string;
  readonly #launcher: Launcher;
  /** Resolves to why there was no login, or to nothing at the first heartbeat. */
  readonly #login: Promise<Refusal | undefined>;
  #loss: string | undefined;
  /** Until when the far end may have processes. */
  #liveUntil = 0;

  /** `env` is for ssh itself. */
  static async open<Near extends Methods, Far extends Methods>(
    host: string,
    tree: ProcessTree,
    env: NodeJS.ProcessEnv,
  ): Promise<Link<Near, Far>> {
    const program = readFileSync(builtFile("far-end.cjs"), "utf8");
    const launcher = localLauncher(env, tree);
    const args = [...OPTIONS, "--", host, loader(program.length)];
    const ssh = await launcher.launch({ command: "ssh", args, env: {}, cwd: homedir() });
    ssh.stdin.write(program);
    return new Link(host, launcher, ssh);
  }

  private constructor(host: string, launcher: Launcher, ssh: Child) {
    this.#host = host;
    this.#launcher = launcher;
    this.pid = ssh.pid;
    this.#rpc = connectRpc(ssh);
    let settleLogin = (_failure?: Refusal): void => {};
    let settleLost = (_exit: Exit): void => {};
    this.#login = new Promise((resolve) => {
      settleLogin = resolve;
    });
    this.lost = new Promise((resolve) => {
      settleLost = resolve;
    });

    const lose = (exit: Exit): void => {
      this.#loss ??= `The link to ${host} was lost: ${exit.cause}`;
      clearTimeout(silence);
      settleLogin(failureToLogIn(host, exit));
      settleLost({ code: exit.code, cause: this.#loss });
      this.#rpc.rejectAllPendingRequests(this.#loss);
    };
    const allowSilence = (ms: number): NodeJS.Timeout =>
      setTimeout(() => lose({ code: null, cause: `nothing came for ${ms / 1_000} s` }), ms);
    let silence = allowSilence(LOGIN_PATIENCE_MS);
    void ssh.exited.then(lose);
    this.#rpc.addMethod("heartbeat", () => {
      // Any answer, even an error, would be taken for a sign of life.
      if (this.#loss) return new Promise(() => {});
      this.#liveUntil = performance.now() + LAPSE_MS;
      clearTimeout(silence);
      silence = allowSilence(LEASE_MS);
      return settleLogin();
    });
    this.#rpc.addMethod("ended", () => {
      this.#liveUntil = 0;
      lose({ code: 0, cause: "Crewline's process there has ended" });
    });
  }

  get rpc(): TypedJSONRPCServerAndClient<Near, Far> {
    return this.#rpc;
  }

  /** Refuses as the far end does, but names the host. */
  async request<Method extends keyof Far & string>(
    method: Method,
    params: Parameters<Far[Method]>[0],
  ): Promise<unknown> {
    const failure = await this.#login;
    if (failure) throw failure;
    if (this.#loss) throw new Error(this.#loss);
    try {
      return await this.#rpc.client.request(method, params);
    } catch (error) {
      const [, code, rest] = /^TEAM_([A-Z_]+): (.*)/s.exec(messageOf(error)) ?? [];
      throw code && rest ? new Refusal(code as Uppercase<string>, `On ${this.#host}:`, rest) : error;
    }
  }

  /** Closes the link if the signal fires before `work` is done. */
  async during<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const giveUp = (): void => void this.close(0);
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    return work.finally(() => signal?.removeEventListener("abort", giveUp));
  }

  /** Resolves once nothing is left on the far host: it has said so, or its lease has lapsed. */
  async close(graceMs: number): Promise<void> {
    if (this.#liveUntil > 0) {
      this.#rpc.notify("end", { graceMs });
      await this.lost;
    }
    await this.#launcher.stop(0);
    await sleep(Math.max(this.#liveUntil - performance.now(), 0));
  }
}
