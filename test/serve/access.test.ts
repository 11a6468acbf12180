import { readdirSync } from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { connect, ERAS } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";
import { eventuallyShown, memberOf, post, serve, textOf, tokenFor, toolCall, visit } from "./support.ts";

const PING = { id: 1, method: "ping" };

test.each(ERAS)("members of the %s protocol work together through two servers", async (era) => {
  const project = createProject();
  const [one, two] = [await serve(project), await serve(project)];
  const lead = await visit(project, one.url, await tokenFor(project, "lead"), era);
  const alice = await visit(project, two.url, await tokenFor(project, "alice"), era);

  const work = alice.call("wait_for_change");
  await lead.call("create_task", { tasks: [{ task_id: "build", title: "Build it" }] });
  expect(await work).toContain("Ready for claim_task: build");
  expect(await alice.call("claim_task")).toContain("build [in_progress @alice]");
  const news = lead.call("wait_for_change", { timeout_s: 50 });
  await alice.call("claim_task", { status: "completed" });
  expect(await news).toContain("alice completed build");
  expect(one.output.stderr + two.output.stderr).toBe("");
});

test("the token alone decides team, name and scope, and the tools are those of stdio", async () => {
  const project = createProject();
  const { url } = await serve(project);
  const member = await project.invite("alice", "--team", "red.1");
  const red = await visit(project, url, JSON.parse(member.env.CREWLINE_TEAM_JOIN).token);
  const blueToken = await tokenFor(project, "alice", "--team", "blue", "--scope", "operator");
  const blue = await visit(project, url, blueToken);

  expect(await red.call("list_members")).toContain("You are alice (member) in team red.1.");
  expect(await blue.call("list_members")).toContain("You are alice (operator) in team blue.");
  expect(await red.call("read_inbox")).toContain("TEAM_LEAD_REQUIRED");
  expect(await red.client.listTools()).toEqual(await (await connect(project, member)).client.listTools());

  const edits = [blueToken.replace(/blue$/, "red.1"), blueToken.replace(".alice.", ".lead."), `${blueToken}x`];
  for (const token of [...edits, blueToken.replace(/blue$/, "../x"), "", "nonsense"]) {
    const response = await post(url, token, PING);
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="crewline"']);
  }
  const onlyRed = await serve(project, ["--team", "red.1"]);
  expect((await post(onlyRed.url, blueToken, PING)).status).toBe(401);
});

test("revoking a token ends its wait and its stream, and refuses its next request", async () => {
  const project = createProject();
  const { url } = await serve(project);
  const token = await tokenFor(project, "alice");
  const stream = await post(url, token, {}, { method: "GET", body: null });
  const wait = await post(url, token, toolCall(1, "wait_for_change", { timeout_s: 600 }));

  await project.ok(["invite", "alice", "--revoke"]);

  expect((await post(url, token, PING)).status).toBe(401);
  expect(await textOf(wait)).toContain("TEAM_NOT_MEMBER");
  expect(await stream.text()).not.toContain("data:");
});

test.each(ERAS)("a %s client is online while its stream is open, and hears of new tools on it", async (era) => {
  const project = createProject();
  const { url } = await serve(project);
  const token = await tokenFor(project, "alice");
  expect(await memberOf(project, "alice")).toMatchObject({ status: "invited" });
  const { client } = await visit(project, url, token, era);
  if (era === "2026") await client.listen({ toolsListChanged: true });
  expect(await memberOf(project, "alice")).toMatchObject({ status: "online" });

  const heard: string[] = [];
  client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
  let limit = 100;
  await eventually(async () => {
    await project.ok(["init", "--set", `max_tasks=${limit++}`]);
    expect(heard).toContain("notifications/tools/list_changed");
  });

  await client.close();
  await eventuallyShown(project, "alice", { status: "offline" });
});

test("a member stays online when the server that showed it so dies", async () => {
  const project = createProject();
  const [one, two] = [await serve(project), await serve(project)];
  const token = await tokenFor(project, "alice");
  await post(one.url, token, PING);
  await visit(project, two.url, token);
  one.child.kill("SIGKILL");
  await one.done;
  await eventuallyShown(project, "alice", { status: "online" });
  two.child.kill("SIGKILL");
  await eventuallyShown(project, "alice", { status: "offline" });
});

test("it listens on loopback and answers only to its own names", async () => {
  const project = createProject();
  const { url } = await serve(project, ["--allow-host", "https://Crew.example:8443/mcp"]);
  const token = await tokenFor(project, "alice");
  // fetch does not let a caller choose the Host header.
  const statusWith = (headers: object) =>
    new Promise((resolve) => {
      const options = { method: "DELETE", headers: { authorization: `Bearer ${token}`, ...headers } };
      request(url, options, (response) => resolve(response.resume().statusCode)).end();
    });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect(await statusWith({ host: "other.example" })).toBe(403);
  expect(await statusWith({ origin: "https://other.example" })).toBe(403);
  expect(await statusWith({ host: "crew.example", origin: "https://crew.example" })).toBe(200);
  expect(await (await fetch(new URL("/health", url))).text()).toBe("ok");
});

test("requests are bounded in size, form and number", async () => {
  const project = createProject();
  const { url } = await serve(project);
  const [alice, bob] = [await tokenFor(project, "alice"), await tokenFor(project, "bob")];
  const status = async (...args: Parameters<typeof post>) => {
    const response = await post(...args);
    await response.arrayBuffer();
    return response.status;
  };
  const huge = toolCall(1, "send_message", { to: "lead", content: "x".repeat(4 * 1024 * 1024) });
  // A slow upload can meet the closed socket before it reads the refusal.
  await eventually(async () => expect(await status(url, bob, huge)).toBe(413));
  expect(await status(url, bob, "{")).toBe(400);
  expect(await status(url, bob, JSON.stringify([{ jsonrpc: "2.0", ...PING }]))).toBe(400);

  const hangUp = new AbortController();
  const open = () => post(url, alice, {}, { method: "GET", body: null, signal: hangUp.signal });
  const streams = await Promise.all(Array.from({ length: 33 }, open));
  expect(streams.map((stream) => stream.status).sort()).toEqual([...Array(32).fill(200), 429]);
  expect(await status(url, bob, PING)).toBe(200);
  hangUp.abort();
});

test.for([
  { limit: 1000, of: "requests" },
  { limit: 100, of: "bad tokens" },
])("past $limit $of in ten seconds a caller is refused, and no other member is", async ({ limit, of }) => {
  const project = createProject();
  const preload = `${import.meta.dirname}/stopped-clock.cjs`;
  const { url, child } = await serve(project, [], { NODE_OPTIONS: `--require "${preload}"` });
  const [alice, bob] = [await tokenFor(project, "alice"), await tokenFor(project, "bob")];
  // Even a request that is not JSON counts.
  const ask = async (token: string, message: object | string = "{") => (await post(url, token, message)).text();
  for (const member of [alice, bob]) await visit(project, url, member);
  const caller = of === "requests" ? alice : "nonsense";
  const burst = async () => (await Promise.all(Array.from({ length: 10 }, () => ask(caller)))).join();

  for (let sent = 0; sent < limit - 10; sent += 10) expect(await burst()).not.toContain("TEAM_RATE_LIMITED");
  await burst();

  expect(await ask(caller)).toContain(`TEAM_RATE_LIMITED: That is over the limit of ${limit} ${of}`);
  expect(await ask(bob, PING)).toContain('"result"');
  child.kill("SIGUSR2");
  await eventually(async () => expect(await ask(caller)).not.toContain("TEAM_RATE_LIMITED"));
});

test("only the person can serve", async () => {
  const project = createProject();
  const { stderr } = await project.run(["serve", "--port", "0"], await project.invite("lead"));
  expect(stderr).toContain("TEAM_USER_REQUIRED");
});

test("nothing runs on the serving host without --act-here, and then only for that team", async () => {
  const project = createProject();
  const complete = async (url: string, team: string) => {
    await project.ok(["init", "--team", team, "--set", "check_command=touch checked"]);
    const { call } = await visit(project, url, await tokenFor(project, "alice", "--team", team));
    await call("create_task", { tasks: [{ title: "Build it" }] });
    await call("claim_task");
    return call("claim_task", { status: "completed" });
  };
  const [plain, acting] = [await serve(project), await serve(project, ["--act-here"])];
  expect(await complete(plain.url, "main")).toContain("TEAM_REMOTE_CALLER");
  expect(await complete(acting.url, "other")).toContain("TEAM_REMOTE_CALLER");
  const lead = await visit(project, plain.url, await tokenFor(project, "lead"));
  expect(await lead.call("spawn_teammate", { name: "bob", cli: "claude", prompt: "Go" })).toContain("REMOTE_CALLER");
  expect(readdirSync(project.dir)).not.toContain("checked");
  expect(await complete(acting.url, "main")).not.toContain("TEAM_");
  expect(readdirSync(project.dir)).toContain("checked");
});

test("invite --url keeps the token out of the commands, and a bad URL replaces no token", async () => {
  const project = createProject();
  const { url } = await serve(project);
  const { token, ...registration } = await project.json(["invite", "alice", "--url", new URL(url).origin]);
  expect(registration.url).toBe(url);
  expect(JSON.stringify(registration)).not.toContain(token);
  for (const bad of ["crew.example", "ftp://crew.example", "http://a:b@crew.example", "http://crew.example/'x"]) {
    expect((await project.run(["invite", "alice", "--url", bad])).stderr).toContain("TEAM_INVALID_ARGUMENT");
  }
  expect((await post(url, token, PING)).status).toBe(200);
});

test("GET and DELETE are refused under a protocol version that does not have them", async () => {
  const project = createProject();
  const token = await tokenFor(project, "alice");
  const { url } = await serve(project);
  for (const method of ["GET", "DELETE"]) {
    const statuses = ["2025-11-25", "2026-07-28", "1999-01-01"].map(async (version) => {
      const response = await post(url, token, "", { method, body: null, headers: { "mcp-protocol-version": version } });
      await response.body?.cancel();
      return response.status;
    });
    expect(await Promise.all(statuses)).toEqual([200, 400, 400]);
  }
});
