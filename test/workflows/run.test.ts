import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { createWorkflowProject } from "./support.ts";

test("a workflow's result is all that it prints on stdout, and its workers take no seats", async () => {
  const project = await createWorkflowProject();
  project.workflow(`
    console.log("noise"); log("Starting", args); setInterval(() => {}, 1000);
    phase("Greet");
    const both = await parallel([() => agent("say one"), () => agent("say two", { label: "second" })]);
    const piped = await pipeline(args, (arg) => agent("say " + arg, { phase: "Pipe" }), (said, arg, index) => [said, arg, index]);
    return { both, piped };`);
  const { code, stdout, stderr } = await project.run(["run", "flow.ts", "a", "--", "--b"]);

  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(JSON.parse(stdout)).toEqual({
    both: ["one", "two"],
    piped: [
      ["a", "a", 0],
      ["--b", "--b", 1],
    ],
  });
  expect(stderr).toMatch(/noise.*\[Greet 0\/2\] started second.*\[Greet 2\/2\] done.*\[Pipe 2\/2\] done/s);
  expect((await project.json(["members"])).members).toHaveLength(2);
  await project.recorded({ type: "workflow.logged", text: "Starting [ 'a', '--b' ]" });
  await project.recorded({ type: "workflow.ended", outcome: "completed" });
});

test("an answer is whole even if the run is too busy to read it when its worker exits", async () => {
  const project = await createWorkflowProject();
  // The answer enters the pipe just after the exit has been seen.
  const script = `(while kill -0 $$; do sleep 0.01; done; seq 10000; touch written) & echo $$ >next; mv next pid`;
  await project.ok(["init", "--set", `clis=${JSON.stringify({ late: { command: "sh", args: ["-c", script] } })}`]);
  project.workflow(`
    const { existsSync, readFileSync } = await import("node:fs");
    function stallAtExit() {
      try {
        if (existsSync("pid")) process.kill(Number(readFileSync("pid", "utf8")), 0);
        setImmediate(stallAtExit);
      } catch {
        for (const until = Date.now() + 1500; Date.now() < until || !existsSync("written"); );
      }
    }
    stallAtExit();
    return agent("Count", { cli: "late" });`);

  const answer = await project.json(["run", "flow.ts"]);

  expect(answer.split("\n")).toHaveLength(10_000);
});

test.for(["flow.js", "flow.mjs", "flow.mts"])(
  "%s can import zod and crewline outside any npm project",
  async (file) => {
    const project = await createWorkflowProject();
    project.write(
      file,
      `import { z } from "zod"; import { openTeam } from "crewline";
     const team = await openTeam();
     export default async ({ agent }) => [team.member, await agent("say [1]", { schema: z.array(z.int()) })];`,
    );
    expect(await project.json(["run", file])).toEqual(["user", [1]]);
  },
);

test("an answer that does not fit its schema is sent back, a bounded number of times", async () => {
  const project = await createWorkflowProject();
  project.workflow(`
    const schema = z.object({ count: z.int().transform((count) => count * 10) });
    return [
      await agent('say Here: {"count": 1}. Enjoy!', { schema }),
      await agent('say {"count": "two"}', { schema }),
      await agent("say Never", { schema: z.boolean(), retries: 1, label: "stubborn" }).catch((error) => error.message),
    ];`);
  expect(await project.json(["run", "flow.ts"])).toEqual([
    { count: 10 },
    { count: 20 },
    expect.stringMatching(/^TEAM_STEP_FAILED: Step "stubborn" failed: answer 2 of 2 did not fit the schema/),
  ]);
  expect(project.prompts()).toHaveLength(5);
  expect(project.prompts()[2]).toMatch(/two.*could not be used: count: .*expected number/s);
});

test("no more workers run at once than the cap", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return pipeline([1, 2, 3, 4, 5], (item) => agent("say " + item));`);
  await project.ok(["run", "flow.ts", "--concurrency", "2"]);
  let running = 0;
  const counts = (await project.log()).map(
    ({ type }) => (running += { "step.started": 1, "step.finished": -1 }[type] ?? 0),
  );
  expect(Math.max(...counts)).toBe(2);
});

test("a failing step is named with its cause and ends the other workers", async () => {
  const project = await createWorkflowProject();
  project.workflow(`
    phase("Build");
    await parallel([() => agent("await ever"), () => agent("await go").then(() => agent("crash", { label: "brew" }))]);`);
  const { done } = project.start(["run", "flow.ts"]);
  await project.prompted("await ever");
  project.release("go");

  expect(await done).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining('Step "brew" of phase "Build" failed: node exited with code 3: Out of coffee.'),
  });
  expect(project.liveWorkers()).toEqual([]);
  await project.recorded({ type: "workflow.ended", outcome: "failed" });
});

test("a step that the workflow does not await is stopped, and that is said", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return Promise.race([agent("await ever"), agent("say first")]);`);
  const { stdout, stderr } = await project.run(["run", "flow.ts"]);
  expect({ stdout, stderr }).toEqual({
    stdout: '"first"\n',
    stderr: expect.stringMatching("without awaiting them: 1"),
  });
  expect(project.liveWorkers()).toEqual([]);
});

test.for([
  ['throw new Error("Oops");', "TEAM_WORKFLOW_FAILED: flow.ts, line 3 threw: Oops"],
  ['agent("crash"); await agent("await ever");', 'Step "crash" failed'],
  ['await agent("say hi"); await new Promise(() => {});', "a promise that nothing settles"],
  ['await agent("say hi", { modle: "x" });', 'agent(): Unknown option "modle". Did you mean "model"?'],
  ['await agent("say hi", { cli: "codx" });', 'There is no kind of CLI "codx". Did you mean "codex"?'],
  ['await agent("say hi", { schema: z.date() });', "The schema cannot be used: Date cannot be represented"],
  ["await agent({ prompt: 1 });", "agent(): prompt must be of type string"],
  ["await parallel([1]);", "parallel() takes a list of functions"],
  ["return 1n;", "serialize a BigInt"],
  ["return (;", "TEAM_INVALID_WORKFLOW: Cannot load"],
])("%s fails with its cause", async ([body, message]) => {
  const project = await createWorkflowProject();
  project.workflow(body);
  expect(await project.run(["run", "flow.ts"])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(project.liveWorkers()).toEqual([]);
});

test("a member may not run a workflow, or even load one", async () => {
  const project = await createWorkflowProject();
  project.write("flow.ts", 'console.log("Loaded"); export default () => 1;');
  const { code, stderr } = await project.run(["run", "flow.ts"], await project.invite("alice"));
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^TEAM_LEAD_REQUIRED/) });
});

test("only a person can answer a question, and a no fails the step", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return [await human("Which colour?"), await human("Ship it?").catch((error) => error.message)];`);
  const { done } = project.start(["run", "flow.ts"]);
  const { id, text } = await project.question();
  expect(text).toBe("Which colour?");
  expect((await project.run(["approve", id, "Red"], await project.invite("lead"))).stderr).toMatch(
    "TEAM_USER_REQUIRED",
  );
  await project.ok(["approve", id, "Blue"]);
  await project.ok(["approve", (await project.question()).id, "--reject", "Not today"]);
  expect(JSON.parse((await done).stdout)).toEqual(["Blue", expect.stringContaining("user said no: Not today")]);
});

test("an isolated step's edits are committed to a branch, and a step without any leaves nothing", async () => {
  const project = await createWorkflowProject();
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: project.dir, env: project.env, encoding: "utf8" });
  project.workflow(`
    const writer = conversation({ isolation: "worktree" });
    await parallel([() => writer.send("write a.txt"), () => agent("say nothing", { isolation: "worktree" })]);
    return writer.worktree;`);
  git("add", ".");
  git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m", "Begin");

  const worktree = await project.json(["run", "flow.ts"]);
  expect(git("show", `${worktree.branch}:a.txt`)).toBe("Work\n");
  expect(git("branch", "--format=%(refname:short)")).toBe(`${worktree.branch}\nmain\n`);
  expect(git("status", "--porcelain")).toBe("");
  expect(await project.json(["run", "flow.ts", "--resume"])).toEqual(worktree);
});

test("a workflow can launch a teammate through the built library", async () => {
  const project = await createWorkflowProject();
  project.onCleanup(() => project.run(["stop"]));
  project.write(
    "flow.mjs",
    `import { openTeam } from "crewline";
     export default async () => {
       const team = await openTeam();
       await team.spawnTeammate({ name: "bob", cli: "claude", prompt: "Hello" });
       return (await team.waitForChange({ timeout_s: 100 })).messages;
     };`,
  );
  expect(await project.json(["run", "flow.mjs"])).toMatchObject([{ from: "bob", content: "Heard" }]);
});
