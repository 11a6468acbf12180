import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { withPostgres } from "../remote/support.ts";
import { callTool, gate, say, shell, writeFile } from "../support/steps.ts";
import { orNothing, processesBeside } from "./far-host.ts";
import { createRemoteCrew, LEAVE_ORPHAN } from "./support.ts";

const onPostgres = withPostgres();

test.for([
  ["claude", "SQLite"],
  ["codex", "SQLite"],
  ["claude", "PostgreSQL"],
  ["codex", "PostgreSQL"],
])("%s on another host finishes a task and is steered in mid-turn, with %s", async ([cli, store]) => {
  const database = store === "PostgreSQL" ? await onPostgres() : undefined;
  const kinds = { [cli]: { env_from: { FAR_KEY: "NEAR_KEY" } } };
  const { ok, json, reaches, model, far, env, dir } = await createRemoteCrew(kinds, database?.project);
  Object.assign(env, { NEAR_KEY: "key-that-travels", OTHER_KEY: "key-that-stays" });
  const thinking = gate(writeFile(join(far.sandbox.project, "made.txt"), "Made there\n"));
  const script = model.script(
    { member: "alice" },
    callTool("claim_task"),
    thinking,
    callTool("claim_task", { status: "completed", note: "Made it" }),
    say("Done"),
  );
  await ok(["task", "create", "Make a file"]);
  expect(await json(["spawn", "alice", `--cli=${cli}`])).toMatchObject({ cwd: `far:${far.sandbox.project}` });
  await thinking.reached;

  const lines = [...far.processes(), ...processesBeside(process.pid)].map(({ line }) => line).join("\n");
  expect(lines).toMatch(/^\/usr\/bin\/ssh .* far node -e/m);
  expect(lines).not.toMatch(/crew_[\w-]{32}|key-that/);
  const farVariables = far.processes().map(({ pid }) => orNothing(() => readFileSync(`/proc/${pid}/environ`, "utf8")));
  expect(farVariables.join()).toContain("FAR_KEY=key-that-travels");
  expect(farVariables.join()).not.toMatch(/key-that-stays|postgres:|journal\.db/);

  await ok(["send", "alice", "Mind the herons"]);
  await eventually(async () => expect(await ok(["logs", "alice"])).toContain("Mind the herons"));
  thinking.release();
  await reaches("alice", "idle");

  expect(script.requests.map(({ text }) => text.split("Mind the herons").length - 1)).toEqual([0, 0, 1, 1]);
  expect((await json(["task", "list"])).tasks).toMatchObject([{ assignee: "alice", status: "completed" }]);
  expect(readFileSync(join(far.sandbox.project, "made.txt"), "utf8")).toBe("Made there\n");
  expect(existsSync(join(dir, "made.txt"))).toBe(false);
});

describe.for(["claude", "codex", "gemini"])("%s", (cli) => {
  test("asks for approval, is interrupted, stops whole, and resumes its conversation", async () => {
    const { ok, reaches, events, model, far, running, deserted } = await createRemoteCrew();
    const script = model.script({ member: "alice" }, callTool("list_members"), say("Noted"));
    await ok(["spawn", "alice", `--cli=${cli}`, "--prompt=Remember the herons"]);
    await script.request((request) => request.news.includes("lead") && request !== script.requests[0]);
    await reaches("alice", "idle");

    script.add(shell(`${LEAVE_ORPHAN}; sleep 8888`, { outsideSandbox: true }));
    await ok(["send", "alice", "Run it"]);
    await reaches("alice", "waiting_for_approval", {});
    await ok(["approve", (await events("request.opened"))[0].request_id]);
    await running("sleep 7777");
    await running("sleep 8888");

    await ok(["interrupt", "alice"]);
    await reaches("alice", "idle");
    await eventually(() => expect(far.processes().filter(({ line }) => line.startsWith("sleep 8888"))).toEqual([]));

    await ok(["stop"]);
    // The guard follows a moment later.
    expect(far.processes().filter(({ line }) => !line.includes("new Function(program)"))).toEqual([]);
    await deserted();

    await ok(["send", "alice", "Which birds?"]);
    expect((await script.request("Which birds?")).text).toContain("Run it");
  });
});

test("a plain program answers from the other host, and an interrupt ends it", async () => {
  const program = { command: "sh", args: ["-c", "grep -q Hang && exec sleep 8888; cat README.md"] };
  const { ok, far, events, running, reaches } = await createRemoteCrew({ program });
  far.sandbox.write("home/.bashrc", "printf 'Welcome, with no end of line'\n");
  await ok(["spawn", "bob", "--cli=program", "--prompt=Hang"]);
  await running("sleep 8888");
  await ok(["interrupt", "bob", "Read"]);
  await eventually(async () => expect((await events("message.sent")).at(-1)).toMatchObject({ content: "# A project" }));
  await reaches("bob", "idle");
  expect(far.processes().filter(({ line }) => line.startsWith("sleep"))).toEqual([]);
});

test("the team's check runs in the teammate's folder on its host", async () => {
  const { ok, json, model, far, reaches } = await createRemoteCrew();
  await ok(["init", "--set=check_command=cat made.txt"]);
  const complete = callTool("claim_task", { status: "completed" });
  const make = writeFile(join(far.sandbox.project, "made.txt"), "x\n");
  const script = model.script({ member: "alice" }, callTool("claim_task"), complete, make, complete, say("Done"));
  await ok(["task", "create", "Make a file"]);
  await ok(["spawn", "alice", "--cli=claude"]);
  await script.finished();
  await reaches("alice", "idle");

  expect(script.requests[2].news).toMatch(/TEAM_CHECK_FAILED: On far: .*made.txt: No such file/s);
  expect((await json(["task", "list"])).tasks).toMatchObject([{ status: "completed" }]);
});
