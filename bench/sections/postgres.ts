import { join } from "node:path";
import pg from "pg";
import { invite } from "../../src/tools/admin.ts";
import { openSession } from "../../src/tools/session.ts";
import { callTool } from "../../src/tools/tool.ts";
import { hasPostgres, type Postgres, startPostgres } from "../../test/extras/remote/postgres.ts";
import { Crewline } from "../products/crewline.ts";
import { callOverHttp, serve } from "../products/http.ts";
import { interleave, median, percentile, time, timed } from "../sampling.ts";
import { commandIn } from "../sandbox.ts";
import { type Bench, type Row, versus } from "../section.ts";
import type { Server } from "../server.ts";
import { claiming, creating, MESSAGE, waking } from "../workloads.ts";

const TEAM_SIZE = 10;

/** The PostgreSQL store and `serve`, against a server of its own on loopback. */
export default async function postgres(bench: Bench): Promise<Row[]> {
  if (!hasPostgres()) return [{ measure: "PostgreSQL, which is not installed", value: Number.NaN, unit: "ms" }];
  const server = await startPostgres({ parent: process.env.TMPDIR ?? "/var/tmp" });
  try {
    return [...(await oneAtATime(bench, server)), ...(await crowd(bench, await server.newDatabase()))];
  } finally {
    await server.stop();
  }
}

async function oneAtATime({ sandbox, floors, samples }: Bench, server: Postgres): Promise<Row[]> {
  const argv = [process.execPath, join(import.meta.dirname, "../floors/bare-postgres.mjs")];
  const DATABASE_URL = await server.newDatabase();
  const bare = (): Server => sandbox.start(commandIn(sandbox.folder(), argv, { DATABASE_URL }));
  const [writer, listener] = [bare(), bare()];
  await writer.request("create");
  await listener.request("listen");
  const echo = await floors.echoCall();

  const open = async (): Promise<Crewline> => Crewline.open(sandbox, { max_tasks: 10_000 }, await server.newDatabase());
  const [mail, planning, working, waiting] = [await open(), await open(), await open(), await open()];
  const sender = await mail.join("alice");
  const calls = await interleave(samples(1000), {
    Send: timed(() => sender.send("lead", MESSAGE)),
    Create: creating(await planning.join("lead")),
    Claim: claiming(await working.join("lead"), await working.join("alice")),
    floor: async () => (await echo()) + (await writer.request<number>("commit")),
  });

  const [alice, bob] = [await waiting.join("alice"), await waiting.join("bob")];
  const woken = (method: string): ReturnType<typeof waking> =>
    waking(
      () => listener.request("wait"),
      () => writer.request(method),
    );
  const wakes = await interleave(samples(100), {
    crewline: waking(bob.wait, () => alice.send("bob", MESSAGE)),
    durable: woken("send"),
    empty: woken("notify"),
  });
  return [
    ...(["Send", "Create", "Claim"] as const).flatMap((call) =>
      versus(`${call}, p50`, median(calls[call]), "ms", [
        { name: "echo call and bare transaction", value: median(calls.floor), atMost: 2 },
      ]),
    ),
    ...versus("Send until another process's wait returns", median(wakes.crewline), "ms", [
      { name: "bare NOTIFY of a stored row", value: median(wakes.durable), atMost: 3 },
      { name: "bare NOTIFY, nothing stored", value: median(wakes.empty) },
    ]),
  ];
}

/** In this process, since 200 starts of the command would take longer than the measurement. */
async function inviteTeam(journal: string, team: string): Promise<string[]> {
  const session = await openSession({ journal, team });
  const tokens: string[] = [];
  for (let i = 0; i < TEAM_SIZE; i++) tokens.push((await callTool(session, invite, { name: `m${i}` })).token);
  await session.team.close();
  return tokens;
}

async function countConnections(journal: string): Promise<number> {
  const client = new pg.Client(journal);
  await client.connect();
  const { rowCount } = await client.query(
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
  );
  await client.end();
  return rowCount ?? Number.NaN;
}

/** Each member makes and finishes a task, mails its neighbour and waits for its own mail, at either server in turn. */
async function crowd({ sandbox, quick }: Bench, journal: string): Promise<Row[]> {
  const [teams, rounds] = quick ? [2, 2] : [20, 5];
  const tokens: string[] = [];
  for (let team = 0; team < teams; team++) tokens.push(...(await inviteTeam(journal, `t${team}`)));
  const urls = await Promise.all([0, 1].map(() => serve(new Crewline(sandbox, journal), sandbox)));
  const ms: number[] = [];
  async function work(token: string, index: number): Promise<void> {
    let [turn, heard] = [index, ""];
    const call = async (name: string, args: object): Promise<void> => {
      const elapsed = await time(async () => {
        heard += await callOverHttp(urls[turn++ % urls.length] ?? "", token, name, args);
      });
      if (name !== "wait_for_change") ms.push(elapsed);
    };
    for (let round = 0; round < rounds; round++) {
      const task_id = `t${index}-${round}`;
      await call("create_task", { tasks: [{ task_id, title: "Work" }] });
      await call("claim_task", { task_id });
      await call("claim_task", { task_id, status: "completed" });
      await call("send_message", { to: `m${(index + 1) % TEAM_SIZE}`, content: `Round ${round}.` });
      for (let waits = 0; !heard.includes(`Round ${round}.`); waits++) {
        if (waits > 100) throw new Error(`The mail of round ${round} never came.`);
        await call("wait_for_change", { timeout_s: 10 });
      }
    }
    if (heard.match(/Round \d+\./g)?.length !== rounds) throw new Error("Mail was shown twice.");
  }
  const start = performance.now();
  const failures = (await Promise.allSettled(tokens.map(work))).filter((outcome) => outcome.status === "rejected");
  const seconds = (performance.now() - start) / 1000;
  for (const { reason } of failures) console.error(reason);
  const who = `${tokens.length} members in ${teams} teams, two servers`;
  return [
    { measure: `${who}: errors`, value: failures.length, unit: "", atMost: 0 },
    { measure: `${who}: writes`, value: ms.length / seconds, unit: "/s" },
    { measure: `${who}: write, p99`, value: percentile(ms, 99), unit: "ms" },
    { measure: `${who}: database connections`, value: await countConnections(journal), unit: "", atMost: 22 },
  ];
}
