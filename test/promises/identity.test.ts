import { writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/tools/index.ts";
import { connect, join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";

const edited = (member, changes) => ({
  env: { CREWLINE_TEAM_JOIN: JSON.stringify({ ...JSON.parse(member.env.CREWLINE_TEAM_JOIN), ...changes }) },
});

test("a member cannot reach an operator action through an unlisted tool or parameter", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("create_task", { tasks: [{ title: "Hers" }] });
  await project.ok(["task", "create", "Not hers"]);
  const before = await project.log();

  const listed = await alice.toolNames();
  for (const { name } of TOOLS.filter(({ scope }) => scope === "operator")) {
    expect(listed).not.toContain(name);
    expect(await alice.refused(name)).toContain("TEAM_LEAD_REQUIRED");
  }
  expect(await alice.refused("invite", { name: "accomplice" })).toContain("TEAM_UNKNOWN_TOOL");
  expect(JSON.stringify(await alice.client.listTools())).not.toMatch(/assignee|"reviewers"/);
  expect(await alice.refused("create_task", { tasks: [{ title: "x", assignee: "lead" }] })).toContain("LEAD_REQUIRED");
  expect(await alice.refused("update_task", { task_id: "task-1", assignee: "lead" })).toContain("LEAD_REQUIRED");
  expect(await alice.refused("update_task", { task_id: "task-2", action: "cancel" })).toContain("UNAUTHORIZED");
  expect(await alice.refused("create_task", { tasks: [{ title: "x", depended_by: ["task-2"] }] })).toContain(
    "UNAUTHORIZED",
  );
  expect(await project.log()).toEqual(before);
});

test("a member cannot reach an operator action through the CLI", async () => {
  const project = createProject();
  const alice = await project.invite("alice");
  const before = await project.log();
  for (const line of [
    "invite alice --scope operator",
    "invite lead",
    "invite lead --revoke",
    "init --set max_tasks=1",
    "log",
    "export",
    "import -",
    "backup copy.db",
    "approve req-1",
    "task create x --assignee lead",
  ]) {
    expect({ line, ...(await project.run(line.split(" "), alice)) }).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^TEAM_(LEAD|USER)_REQUIRED/),
    });
  }
  expect(await project.log()).toEqual(before);
});

test("the lead cannot become the person or change settings", async () => {
  const project = createProject();
  const lead = await project.invite("lead");
  expect((await project.run(["invite", "user"], lead)).code).toBe(1);
  expect((await project.run(["invite", "user"])).stderr).toContain("reserved name");
  expect((await project.run(["invite", "pat", "--human"], lead)).stderr).toContain("TEAM_USER_REQUIRED");
  expect((await project.run(["init", "--set", "max_tasks=1"], lead)).stderr).toContain("TEAM_USER_REQUIRED");
});

test.each([
  [{ scope: "operator" }, /granted scope "member"/],
  [{ member_name: "lead", scope: "operator" }, /token for lead/],
  [{ member_name: "user", scope: "operator" }, /token for user/],
  [{ team_name: "other" }, /not in this team/],
  [{ token: "crew_guess" }, /token for alice/],
  [{ token: undefined }, /token is required/],
  [{ token: "" }, /token is required/],
  [{ scope: undefined }, /scope is required/],
  [{ scope: "admin" }, /scope cannot be/],
  [{ version: 2 }, /version cannot be/],
  [{ role: "leader" }, /Unknown field "role"/],
])("a descriptor edited with %j is refused by the CLI and the server", async (changes, cause) => {
  const project = createProject();
  const forged = edited(await project.invite("alice"), changes);
  for (const command of ["members", "mcp"]) {
    expect(await project.run([command], forged)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  }
});

test("an empty or broken descriptor is refused without being repeated", async () => {
  const project = createProject();
  const { CREWLINE_TEAM_JOIN: whole } = (await project.invite("alice")).env;
  const { token } = JSON.parse(whole);
  for (const value of ["", " ", whole.slice(0, -1), `x${whole}`, token]) {
    const { code, stderr } = await project.run(["members"], { env: { CREWLINE_TEAM_JOIN: value } });
    expect({ code, stderr }).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^TEAM_INVALID_CONFIG: CREWLINE_TEAM_JOIN/),
    });
    expect(stderr).not.toContain(token);
  }
});

test("a descriptor works from a file, also as Windows saves it", async () => {
  const project = createProject();
  const file = joinPath(project.root, "alice.json");
  const descriptor = JSON.parse((await project.invite("alice")).env.CREWLINE_TEAM_JOIN);
  writeFileSync(file, `\ufeff${JSON.stringify(descriptor, null, 2).replaceAll("\n", "\r\n")}\r\n`);
  const alice = await connect(project, { env: { CREWLINE_TEAM_JOIN: file }, cwd: project.home });
  expect(await alice.call("list_members")).toContain("You are alice (member)");
});

test("revoking ends a running wait at once, frees the member's task, and inviting again is the same member", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await project.ok(["task", "create", "Work"]);
  await alice.call("claim_task");
  const wait = alice.refused("wait_for_change");
  await project.ok(["send", "alice", "Kept for her", "--quiet"]);

  expect(await project.ok(["invite", "alice", "--revoke"])).toBe("Revoked alice. Released task-1.\n");
  expect(await wait).toContain("TEAM_NOT_MEMBER");
  expect((await project.run(["send", "alice", "x"])).stderr).toContain("alice has left");

  const again = await project.invite("alice");
  expect(await alice.refused("list_members")).toContain("TEAM_NOT_MEMBER");
  expect(await project.ok(["inbox"], again)).toContain("Kept for her");
});

test("tokens are in neither the log nor an export", async () => {
  const project = createProject();
  const { token } = JSON.parse((await project.invite("alice")).env.CREWLINE_TEAM_JOIN);
  for (const args of [["log"], ["log", "--json"], ["export"], ["members", "--json"], ["status", "--json"]]) {
    expect(await project.ok(args)).not.toContain(token);
  }
});
