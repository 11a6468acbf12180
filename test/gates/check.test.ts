import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join as pathOf } from "node:path";
import { expect, test } from "vitest";
import { connect, join } from "../support/mcp.ts";
import { BIN, createProject, eventually } from "../support/project.ts";
import { isAlive } from "../teammates/crew.ts";

/** Alice holds `api` in a folder of her own, where the team's check runs `script`. A sandbox would hide its pids. */
async function checkedTeam(script: string, ...settings: string[]) {
  const project = createProject();
  const cwd = pathOf(project.dir, "alice");
  mkdirSync(cwd);
  writeFileSync(pathOf(cwd, "check.cjs"), `const fs = require("node:fs");\n${script}`);
  await project.ok([
    "init",
    ...["check_command=node check.cjs", "check_sandbox=false", ...settings].flatMap((each) => ["--set", each]),
  ]);
  const member = { ...(await project.invite("alice")), cwd };
  const alice = await connect(project, member);
  await project.ok(["task", "create", "Build the API", "--id", "api"]);
  await alice.call("claim_task");
  const status = async () => (await project.json(["task", "get", "api"])).status;
  return { project, alice, member, status, file: (name) => pathOf(cwd, name) };
}

const COMPLETE = ["claim_task", { status: "completed" }] as const;
/** Starts a grandchild in a session of its own, as test runners do. */
const DAEMON = `const { pid } = require("node:child_process").spawn("sleep", ["100"], { detached: true, stdio: "inherit" });
fs.writeFileSync("pid.tmp", String(pid)); fs.renameSync("pid.tmp", "pid");`;

async function expectEnded(pidFile: string) {
  const pid = Number(readFileSync(pidFile, "utf8"));
  await eventually(() => expect(isAlive(pid)).toBe(false));
}

test("a failing check sends its output back by every route, until the work passes in the author's folder", async () => {
  const script = `if (!fs.existsSync("fixed")) { console.error("\\x1b[31m2 tests failed\\x1b[0m"); process.exit(3); }`;
  const { project, alice, member, status, file } = await checkedTeam(script);
  expect(await alice.refused(...COMPLETE)).toMatch(/^TEAM_CHECK_FAILED: .*exited with 3.*\n2 tests failed$/);
  expect(await project.run(["task", "complete"], member)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("2 tests failed"),
  });
  expect(await alice.refused("update_task", { task_id: "api", action: "cancel" })).toContain("LEAD_REQUIRED");
  expect(await status()).toBe("in_progress");

  writeFileSync(file("fixed"), "");
  await alice.call(...COMPLETE);
  expect(await status()).toBe("completed");
});

test("only the person sets the check, and it comes before the review", async () => {
  const project = createProject();
  const lead = await join(project, "lead");
  await project.ok(["init", "--set", "check_command=exit 1"]);
  expect((await project.run(["init", "--set", "check_command="], lead)).stderr).toContain("TEAM_USER_REQUIRED");
  await lead.call("create_task", { tasks: [{ title: "Reviewed", reviewers: ["user"] }] });
  await lead.call("claim_task");
  await lead.refused(...COMPLETE);
  await project.ok(["init", "--set", "check_command="]);
  expect(await lead.call(...COMPLETE)).toContain("in_review");
});

test("the check gets no descriptor and no input, and only the end of a flood comes back", async () => {
  const script = `console.log("界".repeat(3e6)); console.log(fs.readFileSync(0).length, JSON.stringify(process.env)); process.exitCode = 1;`;
  const { alice, member } = await checkedTeam(script);
  const text = await alice.refused(...COMPLETE);
  expect(text).toMatch(/界\n0 \{.*"HOME"/);
  expect(text).not.toContain(JSON.parse(member.env.CREWLINE_TEAM_JOIN).token);
  expect(Buffer.byteLength(text)).toBeLessThan(9_000);
});

test("a check cannot act in the team, as its author or as the person", async () => {
  const args = JSON.stringify([BIN, "init", "--set", "max_tasks=1"]);
  const { alice } = await checkedTeam(`require("child_process").execFileSync(process.execPath, ${args});`);
  expect(await alice.refused(...COMPLETE)).toContain("CREWLINE_TEAM_JOIN is set but empty");
});

test("the team goes on during a check, and a pass does not count for a task that changed meanwhile", async () => {
  const script = `fs.writeFileSync("started", ""); setInterval(() => fs.existsSync("go") && process.exit(0), 20);`;
  const { project, alice, status, file } = await checkedTeam(script);
  const completion = alice.refused(...COMPLETE);
  await eventually(() => expect(existsSync(file("started"))).toBe(true));
  await project.ok(["task", "update", "api", "--content", "And paginate it"]);
  writeFileSync(file("go"), "");
  expect(await completion).toContain("TEAM_CHECK_REQUIRED");
  expect(await status()).toBe("in_progress");
});

test("a check that hangs is ended at its timeout", async () => {
  const { alice } = await checkedTeam("setInterval(() => {}, 1000)", "check_timeout_s=0.3");
  expect(await alice.refused(...COMPLETE)).toContain("did not end within 0.3 s");
});

test("a check that passes leaves nothing running", async () => {
  const { alice, file } = await checkedTeam(`${DAEMON} process.exit(0);`);
  await alice.call(...COMPLETE);
  await expectEnded(file("pid"));
});

test.each(["a cancelled call", "a server that is closed", "an interrupted command", "a killed command"])(
  "%s ends the check's whole tree",
  async (how) => {
    const stubborn = `process.on("SIGTERM", () => {}); fs.writeFileSync("own", String(process.pid));`;
    const { project, alice, member, status, file } = await checkedTeam(
      `${stubborn} ${DAEMON} setTimeout(() => {}, 1e5);`,
    );
    const cancel = new AbortController();
    const command = how.endsWith("command") ? project.start(["task", "complete"], member) : undefined;
    if (!command) alice.attempt(...COMPLETE, { signal: cancel.signal }).catch(() => {});
    await eventually(() => expect(existsSync(file("pid"))).toBe(true));

    if (command) command.child.kill(how === "a killed command" ? "SIGKILL" : "SIGTERM");
    else if (how === "a cancelled call") cancel.abort();
    else await alice.close();
    await expectEnded(file("pid"));
    await expectEnded(file("own"));
    expect(await status()).toBe("in_progress");
  },
);
