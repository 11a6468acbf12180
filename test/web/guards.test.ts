import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { serveBoard } from "./board.ts";

const READS = [
  "live",
  "replay?at=1",
  "task?id=task-1",
  "feed",
  "timeline",
  "diff?id=task-1",
  "check?id=task-1",
  "undelivered",
  "transcript?member=lead&bytes=9",
  "report",
];
const CREATE = { method: "POST", body: JSON.stringify({ tasks: [{ title: "Planted" }] }) };

test("the page is served on loopback under a strict policy, and looking creates nothing", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  expect(board.output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}\n$/);

  const page = await fetch(board.url);
  expect(await page.text()).toContain("<title>Crewline</title>");
  for (const response of [page, await board.request("feed"), await board.request("feed", { headers: {} })]) {
    const policy = response.headers.get("content-security-policy");
    expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*/);
  }
  expect(existsSync(project.journal)).toBe(false);
});

test("all data and actions need this board's token", async () => {
  const project = createProject();
  await project.ok(["task", "create", "Secret"]);
  const [board, other] = await Promise.all([serveBoard(project), serveBoard(project)]);
  const before = await project.log();

  for (const headers of [{}, { authorization: "Bearer " }, other.headers]) {
    for (const path of READS) expect((await board.request(path, { headers })).status).toBe(401);
    const refused = await board.request("actions/create_task", { ...CREATE, headers });
    expect(await refused.json()).toMatchObject({ code: "TEAM_TOKEN_REQUIRED" });
  }
  expect(await project.log()).toEqual(before);
});

test("another origin or host name is refused, even with the token", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  for (const origin of ["https://example.test", "null", "http://127.0.0.1:1"]) {
    const refused = await board.request("actions/create_task", { ...CREATE, headers: { ...board.headers, origin } });
    expect([refused.status, refused.headers.get("access-control-allow-origin")]).toEqual([403, null]);
  }
  async function statusAs(host: string) {
    const [response] = await once(
      get(new URL("/api/feed", board.url), { headers: { ...board.headers, host } }),
      "response",
    );
    return response.resume().statusCode;
  }
  expect(await statusAs(`example.test:${board.url.port}`)).toBe(403);
  expect(await statusAs("localhost.example.test")).toBe(403);
  expect(await statusAs("localhost:9000")).toBe(200);
  expect(await project.log()).toEqual([]);
});

test("a member's board has only that member's scope, and ends with its descriptor", async () => {
  const project = createProject();
  const pat = await project.invite("pat", "--human");
  await project.ok(["task", "create", "Shared"]);
  await project.ok(["send", "lead", "Not for pat"]);
  await project.ok(["send", "pat", "For pat"]);
  const board = await serveBoard(project, pat);

  for (const path of [
    "replay?at=1",
    "task?id=task-1&at=1",
    "feed",
    "feed?types=message,task",
    "timeline",
    "transcript?member=lead&bytes=9",
    "report",
    "undelivered",
    "diff?id=task-1&at=1",
  ]) {
    expect({ path, ...(await board.get(path)) }).toMatchObject({ code: "TEAM_LEAD_REQUIRED" });
  }
  for (const query of ["", "&member=lead", "&search=Not"]) {
    expect(JSON.stringify(await board.get(`feed?types=message,notice${query}`))).not.toContain("Not for pat");
  }
  expect((await board.get("feed?types=message")).events).toMatchObject([{ content: "For pat" }]);
  expect(await board.get("task?id=task-1")).toMatchObject({ task: { title: "Shared" }, history: [] });
  expect(await board.act("approve", { request_id: "req-1", approved: true })).toMatchObject({
    code: "TEAM_LEAD_REQUIRED",
  });

  expect(await board.act("merge_work", { seen: [] })).toMatchObject({ code: "TEAM_LEAD_REQUIRED" });
  expect(await board.get("transcript?member=pat&bytes=9")).toEqual({ entries: [], hasEarlier: false });

  const stream = await board.request("live");
  await project.ok(["invite", "pat", "--revoke"]);
  await stream.text();
  expect(await board.get("task?id=task-1")).toMatchObject({ code: "TEAM_NOT_MEMBER" });
  expect(board.output.stderr).toBe("");
});

test("bad requests are refused with their cause", async () => {
  const board = await serveBoard(createProject());
  const post = async (body: string) => (await board.request("actions/create_task", { method: "POST", body })).json();
  expect((await post("{")).message).toContain("must be of type object");
  // A slow upload can meet the closed socket before it reads the refusal.
  await eventually(async () => expect((await post(" ".repeat(9 * 1024 * 1024))).code).toBe("TEAM_INPUT_TOO_LARGE"));
  for (const name of ["invite", "constructor"]) expect((await board.act(name, {})).message).toContain("no operation");
  expect((await board.get("replay?at=-1")).code).toBe("TEAM_INVALID_ARGUMENT");
  expect((await board.get("task?id=nothing")).code).toBe("TEAM_TASK_NOT_FOUND");
});

test("a taken or impossible port is refused, and a signal ends the board with a page still connected", async () => {
  const project = createProject();
  const board = await serveBoard(project);
  const onPort = (port: string) => project.run(["board", "--no-open", "--port", port]);
  expect(await onPort(board.url.port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("TEAM_CANNOT_LISTEN"),
  });
  expect((await onPort("70000")).stderr).toContain("the limit is 65535");

  await board.request("live");
  board.child.kill("SIGTERM");
  expect(await board.done).toMatchObject({ code: 0, stderr: "" });
});

test("the browser is started with a ticket that works once, and never with the token", async () => {
  const project = createProject();
  const opened = join(project.root, "opened");
  for (const opener of ["xdg-open", "open"]) {
    writeFileSync(join(project.root, opener), `#!/bin/sh\necho "$1" > "${opened}"\n`);
    chmodSync(join(project.root, opener), 0o755);
  }
  const { output } = project.start(["board"], { env: { PATH: `${project.root}:${project.env.PATH}` } });
  const { hash } = await eventually(() => new URL(output.stdout));
  const ticket = await eventually(() => new URL(readFileSync(opened, "utf8")));
  const destination = async () => (await fetch(ticket, { redirect: "manual" })).headers.get("location");

  expect(ticket.href).not.toContain(hash.slice("#token=".length));
  expect([await destination(), await destination()]).toEqual([`/${hash}`, "/"]);
});
