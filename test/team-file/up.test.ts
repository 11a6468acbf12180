import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { teamFileSchemaFiles } from "../../src/setup/team-file/schema.ts";
import { createProject, ROOT } from "../support/project.ts";
import { withTeammates } from "../teammates/crew.ts";
import { withFirstCommit, writeFiles } from "../worktrees/repository.ts";

const TEAM = `settings:
  max_tasks: 10
members:
  - name: alice
    cli: idle
    isolation: worktree
    prompt: Hello
  - name: bob
    cli: idle
tasks:
  - task_id: first
    title: 1.10
    assignee: alice
    reviewers: [bob]
  - task_id: second
    title: no
    depends_on: [first]
`;

function withTeamFile() {
  const project = withTeammates(createProject());
  const args = [join(ROOT, "test/teammates/acp-agent.mjs")];
  const idle = { driver: "acp", command: process.execPath, args, env: { TRANSCRIPTS: project.root } };
  const clis = `clis:\n  idle: ${JSON.stringify(idle)}\n`;
  const save = (text: string) => writeFiles(project.dir, { "crewline.yaml": text + clis });
  save(TEAM);
  return { ...project, ...withFirstCommit(project), idle, save };
}

test("up launches the team, and a second run changes nothing", async () => {
  const { ok, json, log, member } = withTeamFile();
  await ok(["init", "--set", "team_budget_tokens=5000"]);
  expect(await ok(["up"])).toMatch(/max_tasks to 10.*Launched alice.*Launched bob.*Created first, second/s);
  expect((await json(["task", "list"])).tasks).toMatchObject([{ title: "1.10" }, { title: "no", status: "blocked" }]);
  const { pid } = await member("alice");
  await ok(["task", "update", "first", "--cancel"]);
  const byPerson = async () => (await log()).filter(({ actor }) => actor === "user");
  const before = await byPerson();
  expect(await ok(["up"])).toBe("Nothing to add.\nAlso set, but not by this file: team_budget_tokens\n");
  expect(await byPerson()).toEqual(before);
  expect(await member("alice")).toMatchObject({ pid });
});

test("two at once launch each member once", async () => {
  const { ok, log } = withTeamFile();
  await Promise.all([ok(["up"]), ok(["up"])]);
  expect((await log()).filter(({ type }) => type === "run.requested")).toHaveLength(2);
});

test("an edited file adds what is new, and says what it left as it was", async () => {
  const { ok, run, json, save } = withTeamFile();
  await ok(["up"]);
  await ok(["shutdown", "bob"]);
  const edited = TEAM.replace("max_tasks: 10", "max_tasks:")
    .replace("    isolation: worktree\n", "")
    .replace("1.10", "2");
  save(`${edited}  - { task_id: third, title: More, assignee: nobody }\n`);
  expect((await run(["up"])).stderr).toContain("crewline.yaml, line 17: No member");
  save(`${edited}  - { task_id: third, title: More, depends_on: [second] }\n`);
  expect(await json(["up"])).toMatchObject({
    settings: { max_tasks: 256 },
    spawned: [{ name: "bob" }],
    created: ["third"],
    differences: { members: [{ name: "alice", fields: ["isolation"] }], tasks: [{ name: "first", fields: ["title"] }] },
  });
});

test("up resumes the work of a team that was stopped", async () => {
  const { ok, save, reaches } = withTeamFile();
  save(TEAM.replace("Hello", '"Begin\\n!hang\\n"').replace("max_tasks: 10", "disposal_timeout_ms: 60000"));
  await ok(["up"]);
  await reaches("alice", "working");
  await ok(["stop"]);
  await reaches("alice", "stopped", {});
  expect(await ok(["up"])).toBe("Resumed the team\n");
  await reaches("alice", "idle");
});

test("a pool's keys reach its members in turn, and only their names are stored", async () => {
  const { root, ok, save } = withTeamFile();
  const entry = (variable: string) => `    - { cli: idle, model: m, api_key_env: ${variable} }\n`;
  save(`${TEAM}model_pool:\n  models:\n${entry("FIRST")}${entry("SECOND")}`);
  await ok(["up"], { env: { FIRST: "secret-1", SECOND: "secret-2" } });
  const keyOf = (name: string) =>
    /"OPENAI_API_KEY":"(.*?)"/.exec(readFileSync(join(root, `${name}.jsonl`), "utf8"))?.[1];
  expect(["alice", "bob"].map(keyOf)).toEqual(["secret-1", "secret-2"]);
  expect(await ok(["export"])).not.toContain("secret-");
});

test("a member that fails to start is reported, and tried again by the next run", async () => {
  const { dir, run, ok, idle, member } = withTeamFile();
  const members = [
    { name: "alice", cli: "idle" },
    { name: "bob", cli: "other" },
  ];
  const save = (other: object) => writeFiles(dir, { "team.json": JSON.stringify({ clis: { idle, other }, members }) });
  save({ driver: "acp", command: "false" });
  expect(await run(["up", "team.json"])).toMatchObject({ code: 1, stderr: expect.stringContaining("without bob") });
  const { pid } = await member("alice");
  save(idle);
  expect(await ok(["up", "team.json"])).toContain("Launched bob");
  expect(await member("alice")).toMatchObject({ pid });
});

test("nothing of the file is used before the person runs up", async () => {
  const { ok, run, json, invite, journal } = withTeamFile();
  expect(await ok(["up", "--dry-run"])).toMatch(/Would set clis to .*acp-agent.*Would launch alice/s);
  expect(existsSync(journal)).toBe(false);
  expect((await run(["up"], await invite("lead"))).stderr).toContain("TEAM_USER_REQUIRED");
  expect((await json(["members"])).members.map(({ name }) => name)).toEqual(["lead", "user"]);
});

const pool = (entry: string) => `model_pool:\n  models:\n    - { cli: idle, model: m, ${entry} }\nsettings:`;

test.each([
  ["max_tasks: 10", "max_task: 10", 'line 2: Unknown field "max_task" in settings. Did you mean "max_tasks"?'],
  ["max_tasks: 10", "max_tasks: 1", "line 10: That would make 2 open tasks; the limit is 1."],
  ["max_tasks: 10", "max_members: 1", "line 8: bob would be teammate 2; the limit is 1."],
  ["name: bob", "name: alice", 'line 8: members[1].name repeats "alice".'],
  ["name: bob", "name: Bob", 'line 8: "Bob" is not a member name.'],
  ["bob\n    cli: idle", "bob\n    cli: claud", 'line 9: There is no kind of CLI "claud". Did you mean "claude"?'],
  ["bob\n    cli: idle", "bob\n    cli: hermes", 'line 8: "hermes" is not installed'],
  ["[bob]", "[bbo]", 'line 14: No member is named "bbo". Did you mean "bob"?'],
  ["[bob]", "[alice]", "line 13: alice reviews this task"],
  ["[first]", "[frist]", 'line 17: There is no task "frist". Did you mean "first"?'],
  ["[first]", "[second]", "line 17: These tasks would wait for each other: second -> second."],
  ["- task_id: second\n   ", "-", "line 15: tasks[1].task_id is required."],
  ["settings:", pool("api_key_env: UNSET_KEY"), "line 7: UNSET_KEY is not set."],
  ["settings:", pool("api_key_env: sk-secret"), "line 3: model_pool.models[0].api_key_env is not valid"],
  [
    "settings:",
    pool('base_url: "https://me:sk-secret@localhost"'),
    "line 3: model_pool.models[0].base_url would store",
  ],
  ["settings:", pool("").replace("idle", "idel"), 'line 3: There is no kind of CLI "idel".'],
])("%j changed to %j gives the line and stores nothing", async (before, after, message) => {
  const { run, save, journal, dir, git } = withTeamFile();
  save(TEAM.replace(before, after));
  const { code, stderr } = await run(["up"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(`crewline.yaml, ${message}`) });
  expect(stderr).not.toContain("sk-secret");
  expect([existsSync(journal), git(dir, "branch")]).toEqual([false, "* main"]);
});

test.each([
  ["clis: { claude: { env: { ANTHROPIC_API_KEY: abc } } }", "would store a secret"],
  ["clis: { claude: { env: { REGION: $REGION } } }", "would not be expanded"],
  ["# Nothing yet\n", "declares nothing"],
])("%j is refused", async (input, message) => {
  expect((await withTeamFile().run(["up", "-"], { input })).stderr).toContain(message);
});

test("a worktree outside a repository is refused before anything is stored", async () => {
  const { dir, run } = withTeamFile();
  rmSync(join(dir, ".git"), { recursive: true });
  expect((await run(["up"])).stderr).toContain("line 4: Worktrees need a git checkout");
  expect(readdirSync(dir).sort()).toEqual(["a.txt", "crewline.yaml"]);
});

test("the JSON Schema accepts each example, and no misspelt field", () => {
  const validate = new Ajv().compile(JSON.parse(teamFileSchemaFiles()["docs/team-file.schema.json"]));
  const examples = readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".yaml"));
  expect(examples).toHaveLength(3);
  for (const name of examples) {
    const example = parse(readFileSync(join(ROOT, "examples", name), "utf8"));
    expect([name, validate(example), validate.errors]).toEqual([name, true, null]);
    expect(validate({ ...example, member: [] })).toBe(false);
  }
});
