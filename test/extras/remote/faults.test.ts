import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { TeamJournal } from "../../../src/journal/team-journal.ts";
import { sentIn } from "../../faults/support.ts";
import { serve, tokenFor, visit } from "../../serve/support.ts";
import { connect, join } from "../../support/mcp.ts";
import { eventually, type Project } from "../../support/project.ts";
import { linkTo } from "./link.ts";
import { withPostgres } from "./support.ts";

const newProject = withPostgres();

async function storeAt(journal: string, name = "main") {
  const team = await TeamJournal.open(journal, name);
  onTestFinished(() => team.close());
  return team.store;
}

async function joinThrough(project: Project, journal: string, name: string) {
  const descriptor = JSON.parse(await project.ok(["invite", name]));
  return connect(project, { env: { CREWLINE_TEAM_JOIN: JSON.stringify({ ...descriptor, journal }) } });
}

type Caller = (tool: string, args: object) => Promise<string>;

/** Has members mail, create and race for tasks until `finish`, which checks the journal against what they were told. */
async function load(project: Project, members: Record<string, Caller>) {
  await project.ok(["init", "--set", "max_tasks=100000"]);
  const acknowledged: string[] = [];
  const claims: string[] = [];
  const rounds = Object.fromEntries(Object.keys(members).map((name) => [name, 0]));
  let isRunning = true;
  const working = Object.entries(members).map(async ([name, call]) => {
    for (; isRunning; rounds[name]++) {
      const content = `${name}-${rounds[name]}`;
      expect(await call("send_message", { to: "user", content })).not.toContain("TEAM_");
      acknowledged.push(content);
      expect(await call("create_task", { tasks: [{ title: content }] })).not.toContain("TEAM_");
      const claimed = /^(task-\d+) \[in_progress/m.exec(await call("claim_task", {}))?.[1];
      if (claimed) claims.push(`${claimed} ${name}`);
      if (claimed) expect(await call("claim_task", { status: "completed", task_id: claimed })).not.toContain("TEAM_");
    }
  });
  const failed = Promise.all(working);
  return {
    async progress(names = Object.keys(members)) {
      const before = { ...rounds };
      const moved = () => expect(names.filter((name) => rounds[name] < before[name] + 3)).toEqual([]);
      await Promise.race([eventually(moved), failed]);
    },
    async finish() {
      isRunning = false;
      await failed;
      const log = await project.log();
      expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
      expect((await sentIn(project)).sort()).toEqual(acknowledged.sort());
      const stored = log.filter(({ type, actor }) => type === "task.claimed" && actor in members);
      expect(stored.map(({ task_id, actor }) => `${task_id} ${actor}`).sort()).toEqual(claims.sort());
      expect(new Set(stored.map(({ task_id }) => task_id)).size).toBe(claims.length);
      expect(claims.length).toBeGreaterThan(0);
    },
  };
}

test("restarts and crashes of PostgreSQL under load fail no call, and lose or double nothing", async () => {
  const { project, postgres } = await newProject();
  const { url } = await serve(project);
  const members: Record<string, Caller> = {};
  for (const name of ["alice", "bob"]) {
    const { attempt } = await join(project, name);
    members[name] = async (tool, args) => (await attempt(tool, args)).text;
  }
  for (const name of ["carol", "dave"]) members[name] = (await visit(project, url, await tokenFor(project, name))).call;
  const sleeper = await join(project, "sleeper");
  await project.ok(["task", "create", "Keep the sleeper from looking for work"]);
  await sleeper.call("claim_task");
  const woken = sleeper.client.callTool({ name: "wait_for_change", arguments: { timeout_s: 600 } }, undefined, {
    timeout: 600_000,
  });
  const work = await load(project, members);

  for (const mode of ["immediate", "fast", "immediate"] as const) {
    await work.progress();
    await postgres.restart(mode);
  }
  await work.progress();
  await work.finish();

  await eventually(async () => {
    const { members: roster } = await project.json(["members"]);
    expect(roster.filter(({ status }) => status === "online")).toHaveLength(5);
  });
  await project.ok(["send", "sleeper", "Still there?"]);
  expect(JSON.stringify(await woken)).toContain("Still there?");
});

test("a member whose link is cut holds nobody up, and carries on when it heals", async () => {
  const { project, journal } = await newProject();
  const link = await linkTo(journal);
  const [far, near] = [await joinThrough(project, link.url, "far"), await join(project, "near")];
  const work = await load(project, {
    far: async (tool, args) => (await far.attempt(tool, args)).text,
    near: async (tool, args) => (await near.attempt(tool, args)).text,
  });
  await work.progress();
  link.cut();
  await work.progress(["near"]);
  link.heal();
  await work.progress();
  await work.finish();
});

test.each(["lose the commit", "lose the answer"] as const)("a call is stored once if we %s", async (fault) => {
  const { project, journal } = await newProject();
  const link = await linkTo(journal);
  const alice = await joinThrough(project, link.url, "alice");
  await alice.call("list_members");
  const struck = link.atNextCommit(fault);
  await Promise.all([
    alice.call("send_message", { to: "lead", content: "Once" }),
    struck.then(() => project.ok(["send", "lead", "Meanwhile"])),
  ]);
  await alice.call("send_message", { to: "lead", content: "Then" });
  expect((await sentIn(project)).sort()).toEqual(["Meanwhile", "Once", "Then"]);
});

test("a writer that stalls in mid-message holds up no other team, and its own only for a while", async () => {
  const { project, journal } = await newProject();
  await project.ok(["init"]);
  const link = await linkTo(journal);
  const struck = link.atNextCommit("stall in mid-message");
  const stalled = project.start(["send", "lead", "Stalled"], { env: { CREWLINE_JOURNAL: link.url } });
  await struck;
  stalled.child.kill("SIGSTOP");

  await project.ok(["send", "lead", "Elsewhere", "--team", "other"]);
  await project.ok(["send", "lead", "Overtook"]);
  stalled.child.kill("SIGCONT");
  expect(await stalled.done).toMatchObject({ code: 0 });
  expect(await sentIn(project)).toEqual(["Overtook", "Stalled"]);
});

test("a server without TLS is refused when TLS is required", async () => {
  const { project } = await newProject();
  const { stderr } = await project.run(["init"], { env: { PGSSLMODE: "require" } });
  expect(stderr).toContain("does not support SSL connections). Check sslmode");
});

test("one team's open transaction does not block another's", async () => {
  const { journal } = await newProject();
  const [red, blue] = [await storeAt(journal, "red"), await storeAt(journal, "blue")];
  const commit = { entries: [{ seq: 1, json: "{}", subjects: [] }] };
  let runs = 0;
  await red.transact(async (reader) => {
    runs++;
    await reader.after(0, 1);
    await blue.transact(async () => commit);
    return commit;
  });
  expect([runs, await red.after(0, 9), await blue.after(0, 9)]).toEqual([1, ["{}"], ["{}"]]);
});

test("a holder that is cut off gives up before its hold can go to another, and a doubtful commit says so", async () => {
  const { project, journal } = await newProject();
  await project.ok(["init"]);
  const link = await linkTo(journal);
  const [far, near] = [await storeAt(link.url), await storeAt(journal)];
  const hold = await far.tryLock("supervisor");
  const struck = link.atNextCommit("lose the answer");
  const doubtful = project.run(["send", "lead", "Perhaps"], { env: { CREWLINE_JOURNAL: link.url } });
  await struck;
  link.cut();

  await once(hold?.lost as AbortSignal, "abort");
  expect(await near.tryLock("supervisor")).toBeUndefined();
  await eventually(async () => expect(await near.tryLock("supervisor")).toBeDefined());
  expect((await doubtful).stderr).toContain("TEAM_OUTCOME_UNKNOWN");
});

test("a hold is taken back after a restart if it is free, and lost if it is not", async () => {
  const { journal, postgres } = await newProject();
  const link = await linkTo(journal);
  const [far, near] = [await storeAt(link.url), await storeAt(journal)];
  const [kept, lost] = [await far.tryLock("kept"), await far.tryLock("lost")];
  link.cut();
  await postgres.restart("fast");
  expect(await near.tryLock("lost")).toBeDefined();
  link.heal();

  await eventually(() => expect(lost?.lost?.aborted).toBe(true));
  await eventually(async () => expect(await near.held(["kept"])).toEqual(new Set(["kept"])));
  expect(kept?.lost?.aborted).toBe(false);
});

test("a hold outlives a connection that dies without the server noticing", async () => {
  const { journal } = await newProject();
  const link = await linkTo(journal);
  const [far, near] = [await storeAt(link.url), await storeAt(journal)];
  const hold = await far.tryLock("supervisor");
  link.cut();
  link.heal();

  expect(await far.tryLock("other")).toBeDefined();
  expect(hold?.lost?.aborted).toBe(false);
  await far.close();
  expect(await near.tryLock("supervisor")).toBeDefined();
});
