import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { withFirstCommit } from "../worktrees/repository.ts";
import { createWorkflowProject } from "./support.ts";

const lockFilesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => /wf-.*\.lock$/.test(file));

test.for(["SIGINT", "SIGTERM", "SIGKILL"] as const)(
  "after %s no worker is left, and a resume repeats no finished step",
  async (signal) => {
    const project = await createWorkflowProject();
    project.workflow(`
      const insist = (prompt) => agent(prompt).catch(() => insist(prompt));
      return [args, await pipeline(["await slow", "say quick"], insist, (said) => agent("say after " + said))];`);
    const { child, done } = project.start(["run", "flow.ts", "kept"]);
    await project.prompted("await slow");
    await project.recorded({ type: "step.finished", answer: "after quick" });
    expect((await project.run(["run", "flow.ts", "--resume"])).stderr).toMatch("TEAM_WORKFLOW_RUNNING");

    child.kill(signal);
    await done;
    if (signal === "SIGKILL") await eventually(() => expect(project.liveWorkers()).toEqual([]));
    expect(project.liveWorkers()).toEqual([]);

    project.release("slow");
    expect(await project.json(["run", "flow.ts", "--resume"])).toEqual([["kept"], ["after slow", "after quick"]]);
    expect(project.prompts().slice(3)).toEqual(["await slow", "say after slow"]);
    const endings = (await project.log()).filter(({ type }) => type === "workflow.ended");
    expect(endings.map(({ outcome }) => outcome)).toEqual(["interrupted", "completed"]);
    expect(lockFilesIn(project.dir)).toEqual([]);
  },
);

test("a step runs again when its input changes, and only then", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return [await agent("say a"), await agent("say b"), await agent("say c"), await agent("say d")];`);
  expect((await project.run(["run", "flow.ts", "--resume"])).stderr).toMatch("TEAM_WORKFLOW_NOT_FOUND");
  await project.ok(["run", "flow.ts"]);
  project.workflow(`
    phase("Renamed");
    return [await agent("say d", { label: "moved" }), await agent("say B"), await agent("say c", { model: "big" }), await agent("say a")];`);
  expect(await project.json(["run", "flow.ts", "--resume"])).toEqual(["d", "B", "c", "a"]);
  expect(project.prompts().slice(4)).toEqual(["say B", "say c"]);
  await project.ok(["run", "flow.ts"]);
  expect(project.prompts()).toHaveLength(10);
});

test("arguments pick the run to resume", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return agent("say " + args[0]);`);
  for (const name of ["first", "second"]) await project.ok(["run", "flow.ts", name]);
  expect(await project.json(["run", "flow.ts", "first", "--resume"])).toBe("first");
  expect(project.prompts()).toHaveLength(2);
});

test("a conversation goes on after a resume, knowing what was said", async () => {
  const project = await createWorkflowProject();
  project.workflow(`await conversation().send("say Paris");`);
  await project.ok(["run", "flow.ts"]);
  project.workflow(`const talk = conversation(); return Promise.all([talk.send("say Paris"), talk.send("Where?")]);`);
  expect(await project.json(["run", "flow.ts", "--resume"])).toEqual(["Paris", "Heard"]);
  expect(project.prompts()).toEqual(["say Paris", expect.stringMatching(/"answer":"Paris".*Where\?$/s)]);
});

test("an interrupted run takes its question back, and an answer given to a killed one is used", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return human("Go on?");`);
  const interrupted = project.start(["run", "flow.ts"]);
  await project.question();
  interrupted.child.kill("SIGINT");
  await interrupted.done;
  expect((await project.json(["status"])).requests).toEqual([]);

  const killed = project.start(["run", "flow.ts", "--resume"]);
  const { id } = await project.question();
  killed.child.kill("SIGKILL");
  await killed.done;
  await project.ok(["approve", id]);
  expect(await project.json(["run", "flow.ts", "--resume"])).toBe("yes");
});

test("a run that was killed no longer asks its question, or keeps its worktrees or its lock file", async () => {
  const project = await createWorkflowProject();
  withFirstCommit(project);
  project.workflow(`await Promise.all([agent("await slow", { isolation: "worktree" }), human("Ship it?")]);`);
  const { child, done } = project.start(["run", "flow.ts"]);
  await project.prompted("await slow");
  await project.question();
  expect(lockFilesIn(join(project.dir, ".git/crewline/journal.db-sync"))).toHaveLength(1);

  child.kill("SIGKILL");
  await done;

  expect(await project.ok(["worktrees"])).not.toContain("a workflow is running");
  expect((await project.json(["status"])).requests).toEqual([]);
  expect(lockFilesIn(join(project.dir, ".git/crewline/journal.db-sync"))).toEqual([]);
});
