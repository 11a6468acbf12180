import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../support/mcp.ts";
import { BIN } from "../../support/project.ts";
import { CliSandbox } from "../support/cli-sandbox.ts";
import { callNative, callTool, gate, type Step, say, shell } from "../support/steps.ts";

const claim = (task_id: string) => callTool("claim_task", { task_id });
const complete = (message?: string) => callTool("claim_task", { status: "completed", note: "Done", message });

/** A library with a dependency, a test script and a commit-msg hook in an ignored folder, as Husky has. */
function writeProject(sandbox: CliSandbox) {
  const files = {
    "package.json": { type: "module" },
    ".gitignore": "node_modules\n.husky/_\n",
    "node_modules/pad/index.js": "module.exports = (text) => text.padEnd(9);\n",
    "lib.js": 'import pad from "pad";\nexport const greet = (name) => pad(name);\n',
    "NEWS.md": "# News\n",
    "test.sh": 'for file in *.js; do node "$file" || exit 1; done\n',
    ".husky/_/commit-msg":
      '#!/bin/sh\ngrep -qE "^(feat|docs): " "$1" || { echo "Start with feat: or docs:"; exit 1; }\n',
  };
  for (const [name, content] of Object.entries(files)) sandbox.write(`project/${name}`, content);
  chmodSync(join(sandbox.project, ".husky/_/commit-msg"), 0o755);
  sandbox.git("config", "core.hooksPath", ".husky/_");
  sandbox.git("add", ".");
  sandbox.git("commit", "-qm", "feat: greet");
}

test("two vendors meet a conflict and a red result, and land it all while the person rebases and the lead sleeps", {
  timeout: 600_000,
}, async () => {
  const sandbox = await CliSandbox.create();
  const options = { cwd: sandbox.project, env: sandbox.env };
  const run = async (...argv: string[]) => (await promisify(execFile)(argv[0], argv.slice(1), options)).stdout;
  const crewline = (...args: string[]) => run(process.execPath, BIN, ...args);
  onTestFinished(async () => {
    await crewline("stop");
    await sandbox.dispose();
  });
  writeProject(sandbox);
  await crewline("init", "--set=check_command=sh test.sh");
  const lead = await connect({ dir: sandbox.project, env: sandbox.env, onCleanup: onTestFinished } as never);
  await lead.call("list_members");

  /** Each reviewer runs the tests in its copy, and writes there. */
  const review = (task_id: string): Step[] => [
    callTool("view_task", { task_id }),
    ({ news }) =>
      shell(`cd ${/run and write in: (\S+)/.exec(news)?.[1]} && sh test.sh && echo "wrote $((1 + 1))" | tee out.txt`),
    callTool("verify_task", { task_id, decision: "pass" }),
  ];
  const [renamed, called] = [gate(complete()), gate(complete("feat: call it"))];
  const [aliceHasLanded, bobHasLanded] = [gate(say("Done")), gate(say("Done"))];
  const alice = sandbox.model.script(
    { vendor: "claude", member: "alice" },
    claim("rename"),
    // While a command runs, Claude Code's sandbox keeps empty stand-ins for files such as .bashrc in the worktree.
    callNative("Bash", { command: "sleep 600", run_in_background: true }),
    shell("sed -i s/greet/welcome/ lib.js && echo Renamed >> NEWS.md && sh test.sh && ls -A"),
    renamed,
    complete("feat: rename it"),
    aliceHasLanded,
  );
  const bob = sandbox.model.script(
    { vendor: "codex", member: "bob" },
    claim("call"),
    shell(`echo 'import { greet } from "./lib.js"; greet("x");' > caller.js && echo Called >> NEWS.md && sh test.sh`),
    shell("git stash || echo 'The stash is out of reach'"),
    called,
    shell("sed -i '/^[<=>]\\{7\\}/d' NEWS.md"),
    complete(),
    shell("sed -i s/greet/welcome/g caller.js"),
    complete(),
    bobHasLanded,
  );
  const tasks = [
    { task_id: "rename", title: "Rename it", assignee: "alice" },
    { task_id: "call", title: "Call it", assignee: "bob" },
  ];
  await lead.call("create_task", {
    tasks: [
      ...tasks,
      { task_id: "docs", title: "docs: explain it", assignee: "bob", depends_on: ["call"], reviewers: ["alice"] },
    ],
  });
  const spawn = (name: string, cli: string) =>
    crewline("spawn", name, "--cli", cli, "--isolation=worktree", "--prompt=Go");
  await Promise.all([spawn("alice", "claude"), spawn("bob", "codex")]);

  await Promise.all([renamed.reached, called.reached]);
  sandbox.write("project/mine.txt", "The person's own\n");
  sandbox.git("add", ".");
  sandbox.git("commit", "-qm", "docs: my own");
  renamed.release();
  await aliceHasLanded.reached;
  sandbox.git("rebase", "--quiet", "--force-rebase", "--update-refs", "HEAD~2");
  called.release();
  await bobHasLanded.reached;
  const handedIn = gate(say("In review"));
  bob.add(claim("docs"), shell("echo Explained >> README.md"), complete(), handedIn);
  alice.add(...review("docs"));
  bobHasLanded.release();
  await crewline("send", "bob", "Next");
  await handedIn.reached;
  for (const step of [handedIn, aliceHasLanded]) step.release();
  await crewline("wait", "--until", "completed");

  const heard = (script: typeof alice) => script.requests.map(({ news }) => news).join("\n");
  expect(heard(alice)).toMatch(
    /\.bashrc.*MESSAGE_REFUSED.*Start with feat:.*rename \[completed.*\+Explained.*wrote 2/s,
  );
  expect(heard(bob)).toMatch(
    /\nThe stash is out of reach.*MERGE_CONFLICT.*NEWS\.md.*CHECK_FAILED.*export named 'greet'.*call \[completed/s,
  );
  const events = (await crewline("log", "--json"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const wakes = events.filter(({ type, to, quiet }) => type === "notice.sent" && to.includes("lead") && !quiet);
  expect(
    wakes.filter(
      ({ task_id, seq }) => task_id !== "docs" && seq < events.findLast(({ type }) => type === "task.completed").seq,
    ),
  ).toEqual([]);

  await crewline("merge");
  expect(sandbox.git("log", "--reverse", "--format=%s").split("\n").slice(2)).toEqual([
    "docs: my own",
    "feat: rename it",
    "feat: call it",
    "docs: explain it",
  ]);
  expect(sandbox.git("diff", "--name-only", "HEAD~3").split("\n")).toEqual([
    "NEWS.md",
    "README.md",
    "caller.js",
    "lib.js",
  ]);
  expect(readFileSync(join(sandbox.project, "NEWS.md"), "utf8")).toBe("# News\nRenamed\nCalled\n");
  await run("sh", "test.sh");
});
