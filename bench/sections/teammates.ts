import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { CliSandbox } from "../../test/extras/support/cli-sandbox.ts";
import { Crewline } from "../products/crewline.ts";
import { cpuPercent, interleave, median, residentMegabytes, time } from "../sampling.ts";
import { run } from "../sandbox.ts";
import { type Bench, type Row, versus } from "../section.ts";
import { MESSAGE } from "../workloads.ts";

const IDLE_AGENT = join(import.meta.dirname, "../floors/idle-agent.mjs");
const REAL_CLIS = join(import.meta.dirname, "../../test/extras/node_modules/.bin/claude");
const CONVERSATION = "00000000-0000-4000-8000-000000000000";
/** For the supervisor to record the last turn's end, so that each sample finds the member idle. */
const SETTLE_MS = 15;

/** Hears from the stand-in agents when a prompt has reached them, and who their supervisor is. */
async function standIns(): Promise<{ kind: object; arrival(): Promise<{ at: bigint; supervisor: number }> }> {
  const server = createServer((socket) => {
    socket.unref();
    createInterface(socket).on("line", (line) => server.emit("prompt", ...line.split(" ")));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const env = { BENCH_PORT: String((server.address() as AddressInfo).port) };
  return {
    kind: { driver: "acp", command: process.execPath, args: [IDLE_AGENT], env, tools: false },
    async arrival() {
      const [at, supervisor] = await once(server, "prompt");
      return { at: BigInt(at), supervisor: Number(supervisor) };
    },
  };
}

/** A supervisor with 16 members whose CLIs cost next to nothing, so that the figures are its own. */
async function running({ sandbox, floors, samples, quick }: Bench): Promise<Row[]> {
  const { kind, arrival } = await standIns();
  const team = await Crewline.open(sandbox, { clis: JSON.stringify({ idle: kind }), max_turns_without_progress: 9999 });
  try {
    const lead = await team.join("lead");
    for (let i = 0; i < 16; i++) await lead.server.call("spawn_teammate", { name: `m${i}`, cli: "idle" });
    let [sent, supervisor] = [0, 0];
    const ms = await interleave(samples(300), {
      async push() {
        await sleep(SETTLE_MS);
        const start = process.hrtime.bigint();
        const [arrived] = await Promise.all([arrival(), lead.send(`m${sent++ % 16}`, MESSAGE)]);
        supervisor = arrived.supervisor;
        return Number(arrived.at - start) / 1e6;
      },
    });
    const { floor } = await interleave(samples(1000), { floor: await floors.durableCall() });
    await sleep(quick ? 500 : 30_000);
    const cpu = await cpuPercent(supervisor, quick ? 2_000 : 20_000);
    return [
      ...versus("Send until a running CLI has it", median(ms.push), "ms", [
        { name: "durable call", value: median(floor), atMost: 10 },
      ]),
      { measure: "Idle supervisor of 16, memory", value: residentMegabytes(supervisor), unit: "MB", atMost: 80 },
      { measure: "Idle supervisor of 16, CPU", value: cpu, unit: "%", atMost: 0.2 },
    ];
  } finally {
    await team.cli("stop");
  }
}

/** From a send to the model's request, beside the real CLI resuming a conversation by itself with the same server and sandbox. */
async function resuming({ sandbox, samples }: Bench, cli: "claude" | "codex"): Promise<Record<string, number[]>> {
  if (!existsSync(REAL_CLIS)) return {};
  const { kind } = await standIns();
  const clis = await CliSandbox.create();
  const script = clis.model.script({});
  const kinds = { idle: kind, [cli]: { cwd: clis.project } };
  const team = await Crewline.open(sandbox, {
    clis: JSON.stringify(kinds),
    idle_timeout_s: 1,
    max_turns_without_progress: 9999,
  });
  team.env = clis.env;
  let count = 0;
  const untilAsked = (act: (text: string) => unknown): Promise<number> => {
    const text = `Question ${count++}.`;
    return time(() => {
      act(text);
      return script.request(text);
    });
  };

  try {
    const lead = await team.join("lead");
    const {
      argv: [command, ...args],
      env,
    } = await team.server("direct");
    const server = { command, args, env };
    const toml = `mcp_servers.crewline={command=${JSON.stringify(command)},args=${JSON.stringify(args)},required=true,env_vars=["CREWLINE_TEAM_JOIN"]}`;
    const direct = (text: string, resumes?: string): Promise<string> => {
      const argv = {
        claude: [
          "-p",
          text,
          ...(resumes ? ["--resume", resumes] : ["--session-id", CONVERSATION]),
          '--settings={"sandbox":{"enabled":true}}',
          "--mcp-config",
          JSON.stringify({ mcpServers: { crewline: server } }),
        ],
        codex: ["-c", toml, "exec", ...(resumes ? ["resume", resumes] : ["--json"]), text],
      }[cli];
      return run({ argv: [cli, ...argv], cwd: clis.project, env: { ...env, ...clis.env } });
    };
    // Codex chooses the id itself. Its newest conversation will be the teammate's, so `--last` would not do.
    const conversation = /"thread_id":"([^"]+)"/.exec(await direct("Hello"))?.[1] ?? CONVERSATION;
    async function own(): Promise<number> {
      let done: Promise<string> | undefined;
      const [ms] = await Promise.all([untilAsked((text) => (done = direct(text, conversation))), done]);
      return ms;
    }
    async function resume(): Promise<number> {
      const ms = await untilAsked((text) => lead.send("alice", text));
      while (!/alice: stopped/.test(await lead.server.call("list_members"))) await sleep(100);
      await sleep(100);
      return ms;
    }

    await lead.server.call("spawn_teammate", { name: "alice", cli });
    const cold = await interleave(samples(10), { alone: resume });
    // A member that stays in its turn keeps the supervisor up.
    await lead.server.call("spawn_teammate", { name: "busy", cli: "idle", prompt: "hang" });
    return { ...cold, ...(await interleave(samples(10), { own, resume })) };
  } finally {
    await team.cli("stop");
    await clis.dispose();
  }
}

/** Launched teammates. The rows for resuming need the real CLIs: `scripts/extras.sh install`. */
export default async function teammates(bench: Bench): Promise<Row[]> {
  const rows = await running(bench);
  for (const cli of ["claude", "codex"] as const) {
    const { own = [], resume = [], alone = [] } = await resuming(bench, cli);
    const against = { name: `${cli} by itself`, value: median(own) };
    rows.push(
      { measure: `Cold resume of ${cli}`, value: median(resume), unit: "ms", against, atMost: 1.2 },
      { measure: `The same, starting the supervisor too`, value: median(alone), unit: "ms", against },
    );
  }
  return rows;
}
