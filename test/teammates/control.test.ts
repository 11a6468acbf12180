import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeFolder } from "../support/folders.ts";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive, parentOf } from "./crew.ts";

test("an interrupt ends the turn and keeps the task, even if the CLI ignores it", async () => {
  const crew = await createCrew({ disposal_timeout_ms: 1_000 });
  await crew.ok(["task", "create", "Work"]);
  crew.fault("deaf");
  const { pid } = await crew.spawn("alice", "!call claim_task\n!hang");
  await crew.entry("alice", "result");

  expect(await crew.ok(["interrupt", "alice"])).toBe("Interrupted alice.\n");

  await crew.reaches("alice", "stopped", { tasks: ["task-1"], unread: 0 });
  expect(isAlive(pid)).toBe(false);
  expect(await crew.ok(["interrupt", "alice"])).toBe("alice was not in a turn.\n");
  expect((await crew.run(["interrupt", "lead"])).stderr).toContain("lead was not launched by Crewline");
});

test("after a stop nothing remains, and the next work resumes the same conversation", async () => {
  const crew = await createCrew({ disposal_timeout_ms: 20_000 });
  const { pid } = await crew.spawn("alice", "!orphan\n!hang");
  const { orphan } = await crew.entry("alice", "orphan");
  const supervisor = parentOf(pid);

  expect(await crew.ok(["stop"])).toContain("Stopped alice.");

  expect([pid, orphan].filter(isAlive)).toEqual([]);
  await eventually(() => expect(isAlive(supervisor)).toBe(false));
  await crew.ok(["init", "--set=max_tasks=9"]);
  expect(await crew.member("alice")).toMatchObject({ status: "stopped", unread: 1 });

  await crew.ok(["task", "create", "New work"]);

  const resumed = await crew.entry("alice", "prompt", 1);
  expect(resumed.sessionId).toBe(crew.transcript("alice", "prompt")[0].sessionId);
  expect(resumed.prompt).toContain("cut short");
  expect(resumed.prompt).not.toContain("!orphan");
});

test("an idle teammate is stopped, and resumed for mail", async () => {
  const crew = await createCrew({ idle_timeout_s: 1 });
  await crew.spawn("alice", "Hello");
  const { pid } = await crew.entry("alice", "opened");
  await crew.reaches("alice", "stopped");
  expect(isAlive(pid)).toBe(false);

  await Promise.all([1, 2, 3, 4].map((n) => crew.ok(["send", "alice", `Word ${n}`])));

  await crew.reaches("alice", "stopped");
  expect(
    crew
      .prompts("alice")
      .join()
      .match(/Word \d/g)
      .sort(),
  ).toEqual([1, 2, 3, 4].map((n) => `Word ${n}`));
  expect(new Set(crew.transcript("alice", "opened").map(({ opened }) => opened)).size).toBe(1);
});

test("a lead's server starts the supervisor for a member's mail, and its team stops once it is gone", async () => {
  const crew = await createCrew({ lead_timeout_s: 1 });
  const bob = await crew.invite("bob");
  const lead = await connect(crew);
  await lead.call("spawn_teammate", { name: "alice", cli: "agent" });
  await crew.ok(["stop"]);

  await crew.ok(["send", "alice", "!hang"], bob);
  await crew.reaches("alice", "working");
  await lead.close();

  await crew.reaches("alice", "stopped", { unread: 1 });
  expect((await crew.events("team.stopped")).at(-1).actor).toBe("crewline");
});

test("teammates end when their project is deleted", async () => {
  const crew = await createCrew();
  const { pid } = await crew.spawn("alice");
  const supervisor = parentOf(pid);
  await removeFolder(join(crew.dir, ".git"));
  await eventually(() => expect([pid, supervisor].filter(isAlive)).toEqual([]));
});

test("a shutdown removes an empty worktree and keeps one with work in it", async () => {
  const crew = await createCrew();
  const identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"];
  execFileSync("git", [...identity, "commit", "-qm", "Begin", "--allow-empty"], { cwd: crew.dir, env: crew.env });
  const [alice, bob] = [
    await crew.spawn("alice", "", "--isolation=worktree"),
    await crew.spawn("bob", "", "--isolation=worktree"),
  ];
  writeFileSync(join(bob.cwd, "draft.txt"), "Work");
  crew.fault("logged-out");

  await crew.run(["spawn", "carol", "--cli=agent", "--isolation=worktree"]);
  await crew.ok(["shutdown", "alice"]);
  expect(await crew.ok(["shutdown", "bob", "--force"])).toContain("unlanded work: draft.txt");

  expect([alice.cwd, bob.cwd, join(bob.cwd, "../carol")].map(existsSync)).toEqual([false, true, false]);
});

test("a permission request reaches the lead and the person, and is answered, withdrawn or denied in time", async () => {
  const crew = await createCrew({}, { agent: { allowed_commands: ["npm test"] } });
  const answers = () => crew.transcript("alice", "answer").map(({ answer }) => answer);
  const request = (index: number) =>
    eventually(async () => (await crew.events("request.opened"))[index]?.request_id ?? expect.unreachable());
  await crew.spawn("alice", "!ask npm test -- a.test.ts\n!ask npm test; rm -r .\n!ask rm a\n!ask rm b");
  await crew.reaches("alice", "waiting_for_approval");
  expect(await crew.notices("permission-request")).toMatchObject([
    { to: ["lead", "user"], content: expect.stringContaining("$ npm test; rm -r .") },
  ]);

  await crew.ok(["approve", await request(0), "--reject"]);
  await crew.ok(["approve", await request(1)]);
  const last = await request(2);
  await crew.ok(["interrupt", "alice"]);
  expect((await crew.run(["approve", last])).stderr).toContain("withdrawn");
  await crew.ok(["init", "--set=approval_timeout_s=1"]);
  await crew.ok(["send", "alice", "!ask rm c"]);

  await eventually(() =>
    expect(answers()).toEqual(["allow_once", "reject_once", "allow_once", "cancelled", "reject_once"]),
  );
});

test("a member that must plan first can get no permission until its plan is approved", async () => {
  const crew = await createCrew({}, { agent: { allowed_commands: ["touch"] } });
  await crew.ok(["task", "create", "Work"]);
  await crew.spawn("alice", '!ask touch a\n!call submit_plan {"task_id":"task-1","plan":"Touch it"}', "--plan-first");
  await crew.entry("alice", "result");

  await crew.ok(["approve", (await crew.events("request.opened"))[0].request_id]);
  await crew.ok(["send", "alice", "!ask touch a"]);

  await crew.entry("alice", "answer", 1);
  expect(crew.transcript("alice", "answer")).toEqual([{ answer: "reject_once" }, { answer: "allow_once" }]);
});

test("a command shows its pid while it runs, and gets its mail again if a stop cuts it short", async () => {
  const script = "if [ -e ../started ]; then cat; else echo $$ > ../started; exec sleep 600; fi";
  const crew = await createCrew({}, { slow: { command: "sh", args: ["-c", script] } });
  await crew.ok(["spawn", "slow", "--cli=slow", "--prompt=The first question"]);
  const { pid } = await crew.reaches("slow", "working", { unread: 0, pid: expect.any(Number) });
  await eventually(() => expect(Number(readFileSync(join(crew.root, "started"), "utf8"))).toBe(pid));

  await crew.ok(["stop"]);
  expect(isAlive(pid)).toBe(false);
  await crew.ok(["send", "slow", "The second question"]);

  const { messages } = await crew.json(["wait", "--timeout=60"]);
  expect(messages[0].content).toMatch(/The first question[\s\S]*The second question/);
  expect(await crew.reaches("slow", "idle")).not.toHaveProperty("pid");
});

test("shutting down a member that joined by itself ends its access and releases its tasks", async () => {
  const crew = await createCrew();
  const [bob, lead] = [await crew.invite("bob"), await crew.invite("lead")];
  await crew.invite("pat", "--human");
  await crew.ok(["task", "create", "HeldLocks"]);
  await crew.ok(["task", "claim"], bob);
  expect((await crew.run(["logs", "bob"])).stderr).toContain("bob was not launched by Crewline");

  expect(await crew.json(["shutdown", "bob"], lead)).toEqual({ name: "bob", released: ["task-1"] });

  expect(await crew.json(["task", "get", "task-1"])).toMatchObject({ status: "pending", assignee: null });
  expect((await crew.run(["task", "claim"], bob)).code).toBe(1);
  for (const name of ["lead", "user", "pat"]) expect((await crew.run(["shutdown", name], lead)).code).toBe(1);
});

test.for([0, 1])("an orphan that has cleared its environment ends too, after exit code %i", async (code) => {
  const script = `(trap "" TERM; exec env -i sleep 600) > /dev/null 2>&1 & echo $! > ../orphan; echo Done; exit ${code}`;
  const crew = await createCrew({ disposal_timeout_ms: 1_000 }, { forks: { command: "sh", args: ["-c", script] } });
  await crew.ok(["spawn", "forks", "--cli=forks", "--prompt=Go"]);
  await crew.ok(["wait", "--timeout=60"]);
  const orphan = Number(readFileSync(join(crew.root, "orphan"), "utf8"));
  // A failed turn is taken again, so nothing of it may run on.
  expect(isAlive(orphan)).toBe(code === 0);

  await crew.ok(["stop"]);

  expect(isAlive(orphan)).toBe(false);
});
