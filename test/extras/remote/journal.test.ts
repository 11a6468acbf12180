import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Client } from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { TeamJournal } from "../../../src/journal/team-journal.ts";
import { serve, tokenFor, visit } from "../../serve/support.ts";
import { connect, join } from "../../support/mcp.ts";
import { BIN, createProject, eventually, ROOT } from "../../support/project.ts";
import { linkTo } from "./link.ts";
import { withPostgres } from "./support.ts";

const newProject = withPostgres({ tls: true });

async function sql(journal: string, text: string) {
  const client = new Client(journal);
  await client.connect();
  return (await client.query({ text, rowMode: "array" }).finally(() => client.end())).rows?.flat();
}

const OURS = "FROM pg_stat_activity WHERE application_name = 'crewline' AND datname = current_database()";

test("export and import move a team to PostgreSQL and back, unread mail and tokens included", async () => {
  const { project, journal } = await newProject();
  const [before, after] = [createProject(), createProject()];
  const descriptor = JSON.parse(await before.ok(["invite", "alice"]));
  const alice = await connect(before, { env: { CREWLINE_TEAM_JOIN: JSON.stringify(descriptor) } });
  await before.ok(["task", "create", "Port it"]);
  await before.ok(["send", "alice", "Seen"]);
  await alice.call("claim_task");
  await alice.call("list_members");
  await before.ok(["send", "alice", "-"], { input: "Unread 队列 \0 \\ \"'" });

  const exported = await before.ok(["export"]);
  await project.ok(["import", "-"], { input: exported });
  await after.ok(["import", "-"], { input: await project.ok(["export"]) });
  expect(await after.log()).toEqual(await before.log());

  const moved = await connect(project, { env: { CREWLINE_TEAM_JOIN: JSON.stringify({ ...descriptor, journal }) } });
  const text = await moved.call("list_members");
  expect(text).toMatch(/Yours: task-1 .*Unread 队列/s);
  expect(text).not.toContain("Seen");
});

test("reading creates nothing, and a newer format is refused without a write", async () => {
  const { project, journal } = await newProject();
  await project.ok(["status"]);
  expect(await sql(journal, "SELECT to_regnamespace('crewline')")).toEqual([null]);

  const alice = await join(project, "alice");
  await alice.call("list_members");
  const count = await sql(journal, "SELECT count(*) FROM crewline.events");
  await sql(journal, "UPDATE crewline.format SET version = 99");
  expect(await alice.refused("send_message", { to: "lead", content: "Hi" })).toContain("TEAM_JOURNAL_NEWER");
  expect((await project.run(["status"])).stderr).toContain("TEAM_JOURNAL_NEWER");
  expect(await sql(journal, "SELECT count(*) FROM crewline.events")).toEqual(count);
});

test("a format 1 journal is migrated once, however many open it, and keeps every event", async () => {
  const { project, journal } = await newProject();
  await project.ok(["import", joinPath(ROOT, "test/fixtures/format-1/team.jsonl")]);
  const before = await project.log();
  // Format 1 has the same tables.
  await sql(journal, "UPDATE crewline.format SET version = 1; INSERT INTO crewline.snapshots VALUES ('old', 'old')");
  expect(await Promise.all([project.log(), project.log(), project.log()])).toEqual([before, before, before]);
  expect(await sql(journal, "SELECT version FROM crewline.format")).toEqual([2]);
  expect(await sql(journal, "SELECT team FROM crewline.snapshots")).toEqual([]);
  expect(await project.ok(["task", "create", "Next"])).toContain("Created task-3.");
});

test("an ordinary owner's commits are durable even where the database's default is not", async () => {
  const { project, journal } = await newProject();
  const database = new URL(journal).pathname.slice(1);
  await sql(journal, "CREATE ROLE owner LOGIN PASSWORD 'plain'");
  await sql(journal, `ALTER DATABASE ${database} OWNER TO owner`);
  await sql(journal, `ALTER DATABASE ${database} SET synchronous_commit = off`);
  project.env.CREWLINE_JOURNAL = Object.assign(new URL(journal), { username: "owner", password: "plain" }).href;
  await project.ok(["init"]);
  await sql(journal, "ALTER TABLE crewline.events ADD CHECK (current_setting('synchronous_commit') = 'on') NOT VALID");
  expect(await (await join(project, "alice")).call("send_message", { to: "lead", content: "Hi" })).toContain("msg-");
});

test("the PG* variables and ~/.pgpass fill in what the URL leaves out", async () => {
  const { project, journal, postgres } = await newProject();
  const { port, pathname } = new URL(journal);
  const where = { PGHOST: "127.0.0.1", PGPORT: port, PGDATABASE: pathname.slice(1), PGUSER: "crew" };
  const env = { CREWLINE_JOURNAL: "postgres://", ...where };

  expect((await project.run(["init"], { env })).stderr).toContain(
    "TEAM_JOURNAL_DENIED: PostgreSQL asks for a password",
  );
  await project.ok(["send", "lead", "One"], { env: { ...env, PGPASSWORD: postgres.password } });
  writeFileSync(joinPath(project.home, ".pgpass"), `127.0.0.1:${port}:*:crew:${postgres.password}\n`, { mode: 0o600 });
  expect(await project.run(["send", "lead", "Two"], { env })).toMatchObject({ code: 0, stderr: "" });
  expect(await project.log()).toHaveLength(2);
});

test("TLS is used where it is offered, and verified when asked", async () => {
  const { project, journal, postgres } = await newProject();
  await (await join(project, "alice")).call("list_members");
  const isEncrypted = await sql(journal, `SELECT DISTINCT ssl FROM pg_stat_ssl WHERE pid IN (SELECT pid ${OURS})`);
  expect(isEncrypted).toEqual([true]);

  const byName = journal.replace("127.0.0.1", "localhost");
  const status = (env: Record<string, string>) => project.run(["status"], { env });
  const untrusted = await status({ CREWLINE_JOURNAL: byName, PGSSLMODE: "verify-full" });
  expect(untrusted.stderr).toMatch(/self.signed certificate.*Check sslmode and sslrootcert/);
  const trusted = `?sslmode=verify-full&sslrootcert=${postgres.certificate}`;
  expect(await status({ CREWLINE_JOURNAL: byName + trusted })).toMatchObject({ code: 0, stderr: "" });
  const verified = { PGSSLMODE: "verify-full", PGSSLROOTCERT: postgres.certificate };
  expect(await status({ CREWLINE_JOURNAL: byName, ...verified })).toMatchObject({ code: 0 });
  expect((await status({ CREWLINE_JOURNAL: journal + trusted })).stderr).toContain("does not match");
  for (const query of ["sslrootcert=system", "sslmode=require&channel_binding=require"]) {
    expect((await status({ CREWLINE_JOURNAL: `${byName}?${query}` })).stderr).toMatch(/self.signed certificate/);
  }
  const bound = { PGCHANNELBINDING: "require", PGSSLROOTCERT: postgres.certificate };
  expect(await status({ CREWLINE_JOURNAL: byName, ...bound })).toMatchObject({ code: 0 });
});

test("a parameter that says where to connect is followed or refused, never ignored", async () => {
  const { project, journal, postgres } = await newProject();
  const env = { CREWLINE_JOURNAL: `${postgres.url}?dbname=${new URL(journal).pathname.slice(1)}` };
  await project.ok(["send", "lead", "Hi"], { env });
  expect(await project.log()).toHaveLength(1);
  const { stderr } = await project.run(["status"], { env: { CREWLINE_JOURNAL: `${journal}?service=crew` } });
  expect(stderr).toContain("service and hostaddr are not read");
});

test("no output, error or event holds the password", async () => {
  const { project, journal, postgres } = await newProject();
  const { password, port } = postgres;
  const asParameter = `${journal.replace(`:${password}`, "")}?password=${password}`;
  for (const CREWLINE_JOURNAL of [journal, asParameter]) {
    for (const args of [
      ["init"],
      ["status"],
      ["status", "--json"],
      ["invite", "bob", "--url", "http://h"],
      ["invite", "carol"],
      ["export"],
    ]) {
      expect(await project.ok(args, { env: { CREWLINE_JOURNAL } })).not.toContain(password);
    }
  }
  const failures = {
    [journal.replace(password, `${password}x`)]: "TEAM_JOURNAL_DENIED",
    [`${journal}_absent`]: "TEAM_JOURNAL_MISSING",
    [journal.replace(`:${port}`, ":port")]: "TEAM_INVALID_CONFIG",
    [journal.replace(password, `1/${password}`)]: "percent-encode",
    [journal.replace(password, `#${password}`)]: "percent-encode",
    [`${journal}?sslmode=${password}`]: "sslmode must be one of",
    [`${journal}?sslrootcert=absent.crt`]: "absent.crt",
    [`jdbc:${journal}`]: "TEAM_INVALID_CONFIG",
    [`host=127.0.0.1 password=${password}`]: "TEAM_INVALID_CONFIG",
    [`postgres://crew:${password}@/journal?host=${project.home}`]: "TEAM_JOURNAL_UNREACHABLE",
  };
  for (const [CREWLINE_JOURNAL, cause] of Object.entries(failures)) {
    const { code, stdout, stderr } = await project.run(["init"], { env: { CREWLINE_JOURNAL } });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(cause) });
    expect(stdout + stderr).not.toContain(password);
  }
});

test("a teammate reaches the journal with no password in its environment, and a descriptor brings none", async () => {
  const { project, postgres } = await newProject();
  const [seen, temporary] = [joinPath(project.root, "environment"), joinPath(project.root, "tmp")];
  mkdirSync(temporary);
  project.env.TMPDIR = temporary;
  const script = `env > ${seen}; "${process.execPath}" "${BIN}" send user Reached`;
  const kind = { driver: "command", command: "sh", args: ["-c", script] };
  await project.ok(["init", "--set", `clis=${JSON.stringify({ sh: kind })}`]);
  // The lead has the password only from its shell, and must pass it on to the supervisor that it starts.
  await project.ok(["spawn", "dora", "--cli", "sh", "--prompt", "Go"], await project.invite("lead"));
  await eventually(async () => expect(await project.ok(["log"])).toContain("Reached"));
  expect(readFileSync(seen, "utf8")).toContain("CREWLINE_TEAM_JOIN");
  expect(readFileSync(seen, "utf8")).not.toContain(postgres.password);
  await project.ok(["stop"]);
  await eventually(() => expect(readdirSync(temporary)).toEqual([]));

  const env = { ...(await project.invite("erin")).env, CREWLINE_JOURNAL: "" };
  expect((await project.run(["inbox"], { env })).stderr).toContain("PostgreSQL asks for a password");
  await project.ok(["inbox"], { env: { ...env, PGPASSWORD: postgres.password } });
});

test("a stdio member has two connections, and a server's teams share its own", async () => {
  const { project, journal } = await newProject();
  const connections = async () => Number(await sql(journal, `SELECT count(*) ${OURS}`));
  const alice = await join(project, "alice");
  await alice.call("wait_for_change", { timeout_s: 0.1 });
  await eventually(async () => expect(await connections()).toBe(2));
  await alice.close();

  const { url } = await serve(project);
  for (let team = 0; team < 12; team++) {
    const member = await visit(project, url, await tokenFor(project, "bob", "--team", `t${team}`));
    await member.call("wait_for_change", { timeout_s: 0.1 });
  }
  await eventually(async () => expect(await connections()).toBeLessThanOrEqual(11));
});

test("a commit wakes a watcher without the slow check, also after a restart", async () => {
  const { project, journal, postgres } = await newProject();
  const team = await TeamJournal.open(journal, "main");
  onTestFinished(() => team.close());
  let seen = 0;
  vi.useFakeTimers({ toFake: ["setInterval"] });
  team.store.watch(async () => {
    seen = (await team.store.after(0, 10)).length;
  });
  vi.useRealTimers();
  for (const count of [1, 2, 3, 4]) {
    if (count === 3) await postgres.restart("fast");
    await project.ok(["send", "lead", "Hello"]);
    await eventually(() => expect(seen).toBe(count));
  }
});

test("the health endpoint follows the journal", async () => {
  const { project, journal } = await newProject();
  const link = await linkTo(journal);
  const { url } = await serve(project, [], { CREWLINE_JOURNAL: link.url });
  const health = async () => (await fetch(new URL("/health", url))).status;
  await eventually(async () => expect(await health()).toBe(200));
  link.cut();
  expect(await health()).toBe(503);
  link.heal();
  await eventually(async () => expect(await health()).toBe(200));
});
