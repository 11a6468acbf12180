import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createCrew, isAlive, killAtOnce, parentOf } from "../teammates/crew.ts";
import { createWorkflowProject } from "../workflows/support.ts";

test("an invited person's mail resumes an idle teammate, whose plain answer reaches them", async () => {
  const crew = await createCrew({ idle_timeout_s: 1 });
  const pat = await crew.invite("pat", "--human");
  const supervisor = parentOf((await crew.spawn("alice", "!hang")).pid);
  await crew.reaches("alice", "working");
  await crew.ok(["interrupt", "alice"]);
  await eventually(() => expect(isAlive(supervisor)).toBe(false));

  expect(await crew.ok(["send", "alice", "Is 1 < 2 && true?\n!say It is"], pat)).toContain("alice (woken)");

  await eventually(async () => expect(await crew.ok(["inbox"], pat)).toContain("It is"));
  const log = await crew.ok(["logs", "alice"]);
  expect(log).toMatch(/From pat:\n +Is 1 < 2 && true\?/);
  expect(log).not.toMatch(/team-(inbound|event)|&lt;/);
  expect(await crew.ok(["log"])).not.toMatch(/turn\.|mail\.|[{}]|\w=/);
  expect(await crew.ok(["log", "--all"])).toMatch(/turn\.started[\s\S]*mail\.delivered/);
});

test("the person is told of a request that timed out, and cannot approve one whose teammate has died", async () => {
  const crew = await createCrew({ approval_timeout_s: 1 });
  const { pid } = await crew.spawn("alice", "!ask make clean");
  await crew.entry("alice", "answer");
  expect(await crew.ok(["inbox"])).toContain("Nobody answered in time, so alice was denied permission for:\n");
  const [late] = await crew.events("request.opened");
  expect((await crew.run(["approve", late.request_id])).stderr).toContain("denied when nobody answered in time");

  await crew.ok(["init", "--set", "approval_timeout_s=600"]);
  await crew.ok(["send", "alice", "!ask make deploy"]);
  await crew.reaches("alice", "waiting_for_approval");
  killAtOnce([parentOf(pid), pid]);
  await crew.reaches("alice", "stopped");
  const { request_id } = (await crew.events("request.opened")).at(-1);
  expect((await crew.run(["approve", request_id])).stderr).toContain("alice is no longer running");
});

test("a blank answer is refused, and one run is stopped while another goes on", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return args[0] === "ask" ? human("Which version?") : agent("await never");`);
  const [asking, working] = ["ask", "work"].map((job) => project.start(["run", "flow.ts", job]));
  const question = await project.question();
  await project.prompted("await never");
  const { workflow_id } = (await project.log()).find(({ args }) => args?.[0] === "work");

  expect((await project.run(["approve", question.id, "  "])).stderr).toContain("The answer is blank");
  expect(await project.ok(["stop", "--run", workflow_id])).toContain("Interrupted flow");
  expect((await working.done).stderr).toContain("TEAM_INTERRUPTED");
  expect((await project.run(["stop", "--run", workflow_id])).stderr).toContain("TEAM_WORKFLOW_NOT_FOUND");

  await project.ok(["approve", question.id, "2.0"]);
  expect((await asking.done).stdout).toContain("2.0");
});
