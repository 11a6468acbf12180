import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../support/mcp.ts";
import { eventually, ROOT } from "../../support/project.ts";
import { isAlive, parentOf, withTeammates } from "../../teammates/crew.ts";
import { linkTo } from "../remote/link.ts";
import { withPostgres } from "../remote/support.ts";

const onPostgres = withPostgres();

/** A teammate in mid-turn, whose supervisor reaches PostgreSQL over a link that the test can cut. */
async function supervisedOverLink() {
  const { project, journal } = await onPostgres();
  const link = await linkTo(journal);
  const crew = withTeammates(project);
  const args = [join(ROOT, "test/teammates/acp-agent.mjs")];
  const agent = { driver: "acp", command: process.execPath, args, env: { TRANSCRIPTS: project.root } };
  await crew.ok(["init", `--set=clis=${JSON.stringify({ agent })}`]);
  await crew.ok(["spawn", "alice", "--cli=agent", "--prompt=!hang"], { env: { CREWLINE_JOURNAL: link.url } });
  const { pid: first } = await crew.reaches("alice", "working");
  const supervisor = parentOf(first);
  const transcript = () => readFileSync(join(project.root, "alice.jsonl"), "utf8").split("\n").slice(0, -1);
  const launches = () => transcript().flatMap((line) => JSON.parse(line).pid ?? []);

  /** A lead on a good link sees to another supervisor, which launches the member anew. */
  async function expectTakeOver() {
    await (await connect(project)).call("list_members");
    await eventually(() => expect(launches()).toHaveLength(2), 90_000);
    expect(isAlive(first)).toBe(false);
  }
  return { ...crew, journal, link, first, supervisor, launches, expectTakeOver };
}

test("a supervisor that is cut off ends its member before its hold runs out, and does not come back", async () => {
  const { link, first, supervisor, launches, expectTakeOver, member } = await supervisedOverLink();
  link.cut();
  await eventually(() => expect(isAlive(first)).toBe(false), 90_000);
  expect(await member("alice")).toMatchObject({ status: "working" });

  await expectTakeOver();
  link.heal();
  await eventually(() => expect(isAlive(supervisor)).toBe(false), 90_000);
  expect(launches().map(isAlive)).toEqual([false, true]);
});

test("one whose hold is taken before it knows loses its member to the next, and starts no other", async () => {
  const { link, supervisor, launches, expectTakeOver, journal } = await supervisedOverLink();
  link.cut();
  const others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
  execFileSync("psql", [journal, "-qc", `SELECT pg_terminate_backend(pid) ${others}`]);

  await expectTakeOver();
  link.heal();
  await eventually(() => expect(isAlive(supervisor)).toBe(false), 90_000);
  expect(launches().map(isAlive)).toEqual([false, true]);
});

test("a short cut leaves the member and its supervisor as they were", async () => {
  const { link, first, supervisor, launches, ok, reaches } = await supervisedOverLink();
  link.cut();
  const interrupted = ok(["interrupt", "alice"]);
  link.heal();
  await interrupted;
  await reaches("alice", "idle");
  expect(launches()).toEqual([first]);
  expect(parentOf(first)).toBe(supervisor);
  await ok(["stop"]);
  await eventually(() => expect(isAlive(supervisor)).toBe(false));
});
