import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { writeFiles } from "../worktrees/repository.ts";
import { createWorktreeCrew } from "../worktrees/team.ts";

const COMPLETE = '!call claim_task {"status":"completed"}';

test("up --wait: Ctrl-C stops the team, the same command carries on, and a standstill is a failure", async () => {
  const project = await createWorktreeCrew(
    { workers: '{"kinds":["agent"],"max_context_tokens":50000}' },
    {},
    { "package.json": '{"scripts": {"test": "true"}}' },
  );
  const plan = (...orders: string[]) => orders.map((order, index) => `- [ ] Task ${index}\n\n  ${order}\n`).join("");
  const args = ["up", "plan.md", "--workers=agent", "--wait"];
  writeFiles(project.dir, { "plan.md": plan("!hang") });
  expect((await project.run(["up"])).stderr).toContain("Name a plan");
  const first = project.start(args);
  await project.entry("agent-1", "prompt");
  first.child.kill("SIGINT");
  expect(await first.done).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/the team is stopped.*1 open/s),
    stderr: expect.stringMatching(/seems to want --check "npm test".*task-0 started by agent-1.*The team is stopped/s),
  });
  expect((await project.member("agent-1")).status).toBe("stopped");
  expect(
    (await project.events("team.configured")).findLast(({ settings }) => settings.workers).settings.workers,
  ).toEqual({ kinds: ["agent"], max: 4, max_context_tokens: 50_000 });

  const second = project.start([...args, "--yes", "--json"]);
  await project.entry("agent-1", "opened", 1);
  await project.ok(["task", "update", "task-0", "--reviewers=user"]);
  await project.ok(["send", "agent-1", `\n${COMPLETE}`]);
  await eventually(() => expect(second.output.stderr).toMatch(/From agent-1:\n +.*task-0/));
  await project.ok(["task", "verify", "task-0", "pass"]);
  const { code, stdout } = await second.done;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      created: [],
      resumed: true,
      settings: { check_command: "npm test" },
      report: { counts: { completed: 1, open: 0 } },
    },
  ]);

  writeFiles(project.dir, { "plan.md": plan("!hang", "!ask git push --force") });
  expect(await project.run(args)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /asks permission.*:\n +\$ git push --force\nTo answer: crewline approve.*TEAM_STUCK/s,
    ),
  });
});

/** A PATH with these programs and no others. */
function pathWith(folder: string, ...programs: string[]) {
  mkdirSync(folder);
  for (const name of programs)
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(folder, name));
  return { env: { PATH: folder } };
}

test("pr without gh pushes and prints the body, and only ever adds to the branch", async () => {
  const project = await createWorktreeCrew({ check_command: "! test -e c.txt -a -e theirs.txt" });
  const { root, dir, git, commit } = project;
  const [bare, other] = [join(root, "remote.git"), join(root, "other")];
  const noGh = pathWith(join(root, "bin"), "git");
  const pr = (...flags: string[]) => project.run(["pr", ...flags], noGh);
  git(root, "clone", "--bare", dir, bare);
  git(dir, "remote", "add", "forge", bare);
  expect((await pr()).stderr).toContain("TEAM_NOTHING_TO_PUSH");
  await project.addTasks("a", "b", "c");
  const alice = await project.spawn("alice", "!hang");
  await alice.does("a", { "a.txt": "ours\n" });
  expect((await project.run(["pr"], alice)).code).toBe(1);
  expect(await pr("--branch=work")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("| a | landed |"),
    stderr: expect.stringMatching(/gh is not installed.*Pushed 1 commit to work on forge.*2 open tasks/s),
  });

  // The base moves on, so the team's commits get new hashes, and someone else adds to the branch.
  git(dir, "push", "forge", `${commit(dir, { "main.txt": "" })}:main`);
  git(root, "clone", "-b", "work", bare, other);
  commit(other, { "theirs.txt": "" });
  git(other, "push");
  await alice.does("b", { "b.txt": "" });
  expect((await pr()).stderr).toContain("Pushed 1 commit to work");
  expect((await pr()).stderr).toContain("up to date");
  const subjects = () => git(bare, "log", "--reverse", "--format=%s", "main..work").split("\n");
  expect(subjects()).toEqual(["a", "Change theirs.txt", "b"]);

  await alice.does("c", { "c.txt": "" });
  expect((await pr()).stderr).toMatch(/TEAM_CHECK_FAILED.*Nothing was pushed/);
  expect((await pr("--branch=main")).stderr).toContain("cannot be a pull request's branch");
  expect(subjects()).toHaveLength(3);
});

test.runIf(process.platform === "linux")(
  "where no sandbox can run, setting a check says so, and doctor says how to get one",
  async () => {
    const project = createProject();
    const noSandbox = pathWith(join(project.root, "bin"), "git");
    expect(await project.ok(["init", "--set=max_tasks=9"], noSandbox)).not.toContain("sandbox");
    expect(await project.ok(["init", "--set=check_command=true"], noSandbox)).toContain(
      "no sandbox: bwrap is not installed",
    );
    expect(await project.ok(["up", "-", "--setup=true"], { ...noSandbox, input: "- [ ] A" })).toContain("no sandbox");
    expect(await project.ok(["doctor"], noSandbox)).toMatch(/^warn +Sandbox.*\n +Install bubblewrap/m);
    expect(
      await project.ok(["init", "--set=check_command=true", "--set=check_sandbox=false"], noSandbox),
    ).not.toContain("no sandbox");
  },
);
