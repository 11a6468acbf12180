import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { BIN, ROOT } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { callTool, gate, type Step, say, shell, writeFile } from "../support/steps.ts";

const TIMEOUT = 600_000;
const complete = callTool("claim_task", { status: "completed", note: "Done" });
const view = (task_id: string) => callTool("view_task", { action: "get", task_id });
const vote = (task_id: string, decision: string, feedback = "") =>
  callTool("verify_task", { task_id, decision, feedback });

async function exampleProject(name: string, extraEnv = {}) {
  const sandbox = await CliSandbox.create();
  const options = { cwd: sandbox.project, env: { ...sandbox.env, ...extraEnv } };
  const node = async (...args: string[]) => (await promisify(execFile)(process.execPath, args, options)).stdout;
  const crewline = (...args: string[]) => node(BIN, ...args);
  onTestFinished(async () => {
    await crewline("stop");
    await sandbox.dispose();
  });
  const events = async () =>
    (await crewline("log", "--json"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  /** Writes a file in a teammate's own directory, with its CLI's editing tool. */
  const write =
    (member: string, path: string, content: string): Step =>
    async () => {
      const { members } = JSON.parse(await crewline("members", "--json"));
      return writeFile(join(members.find((each) => each.name === member).cwd, path), content);
    };
  return { sandbox, node, crewline, events, write, up: () => crewline("up", join(ROOT, "examples", `${name}.yaml`)) };
}

const SLUG = 'export const slug = (heading) => heading.toLowerCase().replace(/[^a-z0-9]+/g, "-");\n';
const HEADINGS = "export const headings = (text) => [...text.matchAll(/^#+ (.*)/gm)].map((match) => match[1]);\n";
const CONTENTS = `import { readFileSync } from "node:fs";
import { headings } from "./headings.mjs";
import { slug } from "./slug.mjs";
for (const each of headings(readFileSync(process.argv[2], "utf8"))) console.log("- [" + each + "](#" + slug(each) + ")");
`;

test("parallel-feature: two vendors edit at once, a review fails and then passes, and the branches merge", {
  timeout: TIMEOUT,
}, async () => {
  const { sandbox, node, crewline, events, write, up } = await exampleProject("parallel-feature");
  const aliceHasEdited = gate(complete);
  const bobHasEdited = gate(shell("git add -A && git commit -qm 'Committed in the sandbox' && git log -1 --format=%s"));
  const [bobIsDone, aliceWaits, bobWaits] = ["Done", "In review", "Sent back"].map((text) => gate(say(text)));
  const [failing, resubmitting] = [gate(vote("slug", "fail", "It keeps capitals")), gate(complete)];
  const alice = sandbox.model.script(
    { vendor: "claude", member: "alice" },
    write("alice", "src/slug.mjs", "export const slug = (heading) => heading;\n"),
    aliceHasEdited,
    aliceWaits,
    write("alice", "src/slug.mjs", SLUG),
    resubmitting,
  );
  const bob = sandbox.model.script(
    { vendor: "codex", member: "bob" },
    write("bob", "src/headings.mjs", HEADINGS),
    bobHasEdited,
    shell("git update-ref refs/heads/main HEAD || echo 'main is out of reach'"),
    complete,
    bobIsDone,
    view("slug"),
    failing,
    bobWaits,
    view("slug"),
    vote("slug", "pass"),
    write("bob", "src/contents.mjs", CONTENTS),
    shell("node src/contents.mjs README.md > /dev/null && cat src/slug.mjs"),
    complete,
  );
  sandbox.write("project/notes.txt", "The person's own\n");

  await up();
  await Promise.all([aliceHasEdited.reached, bobHasEdited.reached]);
  expect(existsSync(join(sandbox.project, "src"))).toBe(false);
  // Each script ends its turn before the other's news arrives, however slow the machine is.
  for (const step of [bobHasEdited, bobIsDone, aliceHasEdited, aliceWaits, failing, bobWaits, resubmitting]) {
    await step.reached;
    step.release();
  }
  expect(await crewline("wait", "--until", "completed")).toContain("3 completed");

  const news = bob.requests.map((request) => request.news);
  expect(news[2]).toContain("Committed in the sandbox");
  expect(news[3]).toContain("main is out of reach");
  expect(news[6]).toContain("+export const slug = (heading) => heading;");
  expect(news[9]).toContain(`+${SLUG.trim()}`);
  expect(news[12]).toContain(SLUG.trim());
  expect(alice.requests[3].news).toContain("It keeps capitals");
  expect((await events()).flatMap((event) => event.vote?.decision ?? [])).toEqual(["fail", "pass"]);

  await crewline("merge", "alice", "bob");
  expect(await node("src/contents.mjs", "README.md")).toBe("- [A project](#a-project)\n");
  expect(sandbox.git("status", "--porcelain")).toBe("?? notes.txt");
  for (const name of ["alice", "bob"]) await crewline("shutdown", name);
  expect(await crewline("worktrees")).toBe("No worktrees.\n");
});

test("cross-vendor-review: Codex and Gemini both see Claude's change", { timeout: TIMEOUT }, async () => {
  const { sandbox, crewline, write, up } = await exampleProject("cross-vendor-review");
  const code = "exports.parseDuration = (text) => Number(text);\n";
  sandbox.model.script({ vendor: "claude", member: "author" }, write("author", "src/duration.js", code), complete);
  const reviewers = [
    sandbox.model.script({ vendor: "codex", member: "checker" }, view("duration"), vote("duration", "pass")),
    sandbox.model.script({ vendor: "gemini", member: "sceptic" }, view("duration"), vote("duration", "pass")),
  ];
  await up();
  await crewline("wait", "--until", "completed");
  for (const { requests } of reviewers) expect(requests[1].news).toContain(`+${code.trim()}`);
  await crewline("merge", "author");
  expect(readFileSync(join(sandbox.project, "src/duration.js"), "utf8")).toBe(code);
});

test("headless-ci: the tests gate the task, and the key is never stored", { timeout: TIMEOUT }, async () => {
  const key = "a-key-that-only-the-job-has";
  const { sandbox, node, crewline, write, up } = await exampleProject("headless-ci", { CI_ANTHROPIC_KEY: key });
  sandbox.write("project/sum.test.js", 'require("node:assert").equal(require("./sum.js")(1, 2), 3);\n');
  sandbox.git("add", ".");
  sandbox.git("commit", "-qm", "Add a failing test");
  const fixer = sandbox.model.script(
    { vendor: "claude", member: "fixer" },
    shell("node --test"),
    complete,
    write("fixer", "sum.js", "module.exports = (a, b) => a + b;\n"),
    complete,
  );
  await up();
  await crewline("wait", "--until", "completed", "--timeout", "1800");
  expect(fixer.requests[0].model).toContain("sonnet");
  expect(fixer.requests[1].news).toContain("Cannot find module './sum.js'");
  expect(fixer.requests[2].news).toContain("TEAM_CHECK_FAILED");
  await crewline("merge", "fixer");
  expect(await node("--test")).toContain("pass 1");
  expect(await crewline("export")).not.toContain(key);
});
