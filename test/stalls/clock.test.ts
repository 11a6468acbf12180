import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { join } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";

const count = async (project, wanted) =>
  (await project.log()).filter(({ type, kind }) => (kind ?? type) === wanted).length;

test("stdio servers keep the time between them: three nudges and one report, whichever of them dies", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "nudge_after_s=0.2"]);
  const first = await join(project, "first");
  await first.call("create_task", { tasks: [{ title: "Stalls" }] });
  const [lead, alice] = [await join(project, "lead"), await join(project, "alice")];
  await lead.call("list_members");
  await alice.call("claim_task");

  expect(await alice.call("wait_for_change")).toContain('task-1 "Stalls" still waits for you');
  process.kill(first.pid, "SIGKILL");
  for (const _ of [2, 3]) expect(await alice.call("wait_for_change")).toContain('kind="nudge"');
  expect(await lead.call("wait_for_change")).toContain("alice has had 3 nudges");
  expect(await alice.call("wait_for_change", { timeout_s: 1 })).toContain("Nothing new");
  expect([await count(project, "nudge"), await count(project, "task-stalled")]).toEqual([3, 1]);
});

test("short waits on the command line add up to a reminder and an escalation", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "review_reminder_s=0.2", "--set", "review_timeout_s=2"]);
  const [alice, bob] = [await project.invite("alice"), await project.invite("bob")];
  await project.ok(["task", "create", "Unread", "--reviewers", "bob"]);
  await project.ok(["task", "claim"], alice);
  await project.ok(["task", "complete"], alice);
  await project.ok(["inbox"], bob);
  await eventually(async () => {
    await project.ok(["wait", "--timeout", "1"]);
    expect(await count(project, "review-escalated")).toBe(1);
  });
  expect(await count(project, "nudge")).toBe(1);
});

test("the lead is told once when a holder's server has gone, and the task stays with it", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "absence_timeout_s=0.2"]);
  const [lead, alice] = [await join(project, "lead"), await join(project, "alice")];
  await lead.call("create_task", { tasks: [{ title: "Orphaned" }] });
  await alice.call("claim_task");
  process.kill(alice.pid, "SIGKILL");
  expect(await lead.call("wait_for_change", { timeout_s: 50 })).toContain(
    "alice has disconnected and still holds task-1",
  );
  expect(await lead.call("wait_for_change", { timeout_s: 1 })).toContain("Nothing new");
  expect(await project.json(["task", "get", "task-1"])).toMatchObject({ status: "in_progress", assignee: "alice" });
});

test("team.completed fires once for each batch of work, and team.idle once the lead waits too", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  for (const batch of [1, 2]) {
    await lead.call("create_task", { tasks: [{ title: "One" }, { title: "Two" }] });
    await lead.call("claim_task");
    await lead.call("claim_task", { status: "completed", claim_next: true });
    expect(await count(project, "team.completed")).toBe(batch - 1);
    await lead.call("claim_task", { status: "completed" });
    await lead.call("send_message", { to: "user", content: "Done" });
    expect(await count(project, "team.completed")).toBe(batch);
  }
  expect(await count(project, "team.idle")).toBe(0);
  lead.attempt("wait_for_change", { timeout_s: 100 }).catch(() => {});
  await eventually(async () => expect(await count(project, "team.idle")).toBe(1));
});

test("wait --until completed outlasts a standstill's grace while a holder lives, and exits 0 at the end", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await project.ok(["task", "create", "Slow"]);
  await alice.call("claim_task");
  const waiting = project.start(["--json", "wait", "--until", "completed"]);
  const impatient = await project.run(["wait", "--until", "completed", "--timeout", "7"]);
  expect(impatient).toMatchObject({ code: 1, stderr: expect.stringContaining("TEAM_WAIT_TIMEOUT") });

  await alice.call("claim_task", { status: "completed" });
  expect(await waiting.done).toMatchObject({ code: 0, stdout: '{"completed":1,"cancelled":0}\n' });
  expect(await project.ok(["wait", "--until", "completed", "--timeout", "0"])).toContain("The team is done");
});

test("wait --until completed exits 1 with every reason when nobody can move", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_review_rounds=1"]);
  const alice = await join(project, "alice");
  const [pia, bob] = [await project.invite("pia", "--plan-first"), await project.invite("bob")];
  for (const id of ["held", "planned", "free"]) await project.ok(["task", "create", id, "--id", id]);
  await project.ok(["task", "create", "Disputed", "--id", "disputed", "--reviewers", "user"]);
  await alice.call("claim_task", { task_id: "held" });
  await project.ok(["task", "plan", "planned", "A plan"], pia);
  await project.ok(["task", "claim", "disputed"], bob);
  await project.ok(["task", "complete"], bob);
  await project.ok(["task", "verify", "disputed", "fail"]);

  const waiting = project.start(["wait", "--until", "completed"]);
  await alice.close();
  const { code, stderr } = await waiting.done;
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /TEAM_STUCK: .*pia's plan needs an answer.*held waits for alice \(offline\), disputed needs a ruling.*nobody takes free/,
  );
});

test("waiting for a team that does not exist says so and creates nothing", async () => {
  const project = createProject();
  expect((await project.run(["wait", "--until", "completed"])).stderr).toContain("there are no tasks");
  expect(existsSync(project.journal)).toBe(false);
});
