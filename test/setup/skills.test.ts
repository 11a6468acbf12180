import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { SKILLS, skillText } from "../../src/setup/skills.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { connect, join as joinTeam } from "../support/mcp.ts";
import { BIN, createProject, type Project, ROOT } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";
import { put } from "./home.ts";

type Client = Awaited<ReturnType<typeof connect>>;
/** What the rest of the team does before the line that starts so. It may give another client, or another line. */
type Cues = Record<string, (line: string) => Promise<unknown>>;

/** Runs every example of a skill in order: tool calls as `client`, commands in a real shell. All must succeed. */
async function follow(skill: string, project: Project, client: Client & { env?: object }, cues: Cues) {
  const bin = join(project.root, "bin");
  mkdirSync(bin);
  symlinkSync(BIN, join(bin, "crewline"));
  const shell = { cwd: project.dir, env: { ...project.env, ...client.env, PATH: `${bin}:${project.env.PATH}` } };
  const unused = new Set(Object.keys(cues));
  for (const [, language, block] of skill.matchAll(/^```(\w*)\n(.*?)^```/gms)) {
    if (language === "ts") put(project.dir, /as `(\S+\.ts)`/.exec(skill)?.[1], block);
    for (const shown of language === "ts" ? [] : block.trim().split("\n")) {
      const cue = [...unused].find((start) => shown.startsWith(start));
      unused.delete(cue);
      const { as = client, line = shown } = (await cues[cue]?.(shown)) ?? {};
      if (language === "sh") await promisify(execFile)("sh", ["-c", line], shell);
      else await as.call(line.split(" ")[0], JSON.parse(line.slice(line.indexOf(" "))));
    }
  }
  expect(unused).toEqual(new Set());
}

test("a teammate can do all that its skill shows", async () => {
  const project = createProject();
  const alice = await joinTeam(project, "alice");
  const planner = await joinTeam(project, "planner", "--plan-first");
  const add = (id: string, ...flags: string[]) => project.ok(["task", "create", id, "--id", id, ...flags]);
  await add("parser");
  await add("docs", "--depends-on", "parser");

  await follow(skillText(SKILLS.member), project, alice, {
    async lead_team() {
      await (await connect(project, { name: "first" })).call("list_members");
      return { as: await connect(project, { name: "second" }) };
    },
    submit_plan: () => add("migration").then(() => ({ as: planner })),
    'view_task {"action": "get"': async () => {
      await add("login", "--reviewers", "alice");
      for (const step of ["claim", "complete"]) await project.ok(["task", step, "login"]);
    },
  });

  const { tasks } = await project.json(["task", "list"]);
  expect(Object.fromEntries(tasks.map(({ id, status }) => [id, status]))).toMatchObject({
    parser: "completed",
    docs: "completed",
    migration: "planning",
    login: "in_progress",
  });
});

test("a lead can do all that its skill shows", async () => {
  const answer = `process.stdin.resume().on("end", () => console.log('{"problems": ["Off by one"]}'))`;
  const crew = await createCrew({}, { claude: { driver: "command", command: "node", args: ["-e", answer, "--"] } });
  const { clis } = (await crew.json(["init"])).settings;
  await crew.ok(["init", `--set=clis=${JSON.stringify({ ...clis, codex: clis.agent })}`]);
  put(crew.home, ".gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n");
  execFileSync("git", ["commit", "-q", "--allow-empty", "-m", "Begin"], { cwd: crew.dir, env: crew.env });
  const lead = await connect(crew);

  await follow(skillText(SKILLS.operator), crew, lead, {
    approve: async (line) => {
      const planner = await joinTeam(crew, "planner", "--plan-first");
      await crew.ok(["task", "create", "Migrate", "--id", "migration"]);
      await planner.call("submit_plan", { task_id: "migration", plan: "Rename everything" });
      return { line: line.replace(/req-\d+/, (await crew.json(["status"])).requests[0].id) };
    },
    verify_task: async () => {
      put((await crew.member("coder")).cwd, "src/config.ts", "export {};\n");
      await crew.ok(["send", "coder", 'Go\n!call claim_task\n!call claim_task {"status":"completed"}']);
      await crew.entry("coder", "result", 1);
    },
  });

  expect(existsSync(join(crew.dir, "src/config.ts"))).toBe(true);
  expect(await crew.member("coder")).toMatchObject({ status: "shut_down" });
});

test.for(Object.entries(SKILLS))(
  "the %s skill is a valid Agent Skill that names only what exists",
  async ([scope, name]) => {
    const skill = skillText(name);
    const help = await createProject().ok(["--help"]);

    const { name: declared, description } = parse(skill.split("---\n")[1]);
    expect(declared).toBe(name);
    expect(description.length).toBeLessThanOrEqual(1_024);
    expect(readFileSync(join(ROOT, `SKILL_${scope}.md`), "utf8")).toBe(skill);
    for (const [, command] of skill.matchAll(/`crewline (\w+)/g))
      expect(help).toMatch(new RegExp(`^  ${command} `, "m"));
  },
);

test("between them, the skills show every tool", () => {
  const both = Object.values(SKILLS).map(skillText).join("");
  expect(TOOLS.map(({ name }) => name).filter((name) => !both.includes(`\n${name} {`))).toEqual([]);
});
