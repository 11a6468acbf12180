import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";

async function collector(project, status = 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  project.onCleanup(() => server.close());
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` };
  return {
    requests,
    endpoint,
    env: { ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    spans: () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans),
  };
}

test("--follow sends a task's span as it ends, and the rest on Ctrl-C, under the same ids as a later export", async () => {
  const project = createProject();
  const alice = await project.invite("alice");
  const [live, later] = [await collector(project), await collector(project)];
  const following = project.start(["trace", "--follow"], live);
  await project.ok(["task", "create", "Parse"]);
  await project.ok(["send", "alice", "A secret"]);
  await project.ok(["task", "claim"], alice);
  await project.ok(["task", "complete"], alice);
  await eventually(() => expect(live.spans().map(({ name }) => name)).toEqual(["task task-1"]));
  following.child.kill("SIGINT");
  expect((await following.done).code).toBe(0);

  const [task, team, member] = live.spans();
  expect([team.name, member.name]).toEqual(["team main", "member alice"]);
  expect([task.parentSpanId, member.parentSpanId]).toEqual([team.spanId, team.spanId]);
  expect(task.events.map(({ name }) => name)).toEqual(["task.created", "task.claimed", "task.completed"]);
  expect(JSON.stringify(live.spans())).not.toContain("secret");

  await project.ok(["trace"], later);
  expect(later.spans()).toEqual(live.spans());
});

test("the default is protobuf, and the standard variables apply", async () => {
  const project = createProject();
  await project.ok(["init"]);
  const { requests, endpoint } = await collector(project);
  await project.ok(["trace"], {
    env: { ...endpoint, OTEL_EXPORTER_OTLP_HEADERS: "x-key=k", OTEL_SERVICE_NAME: "my-crew" },
  });
  expect(requests).toMatchObject([
    { url: "/v1/traces", headers: { "content-type": "application/x-protobuf", "x-key": "k" } },
  ]);
  expect(requests[0].body.includes("my-crew")).toBe(true);
});

test("a collector that refuses makes the command fail", async () => {
  const project = createProject();
  await project.ok(["init"]);
  expect(await project.run(["trace"], await collector(project, 401))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("TEAM_TRACE_FAILED"),
  });
});

test("a launched teammate's turns are spans with their token usage, and a worker's counts for the team", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", "!say Hello");
  await crew.reaches("alice", "idle", { input_tokens: 90 });
  await crew.ok(["ask", "--cli=agent", "!say Hello"]);
  const received = await collector(crew);
  await crew.ok(["trace"], received);

  const span = (wanted: string) => received.spans().find(({ name }) => name === wanted);
  expect(span("turn alice").parentSpanId).toBe(span("member alice").spanId);
  for (const [name, intValue] of Object.entries({ "turn alice": 90, "member alice": 90, "team main": 180 })) {
    expect(span(name).attributes).toContainEqual({ key: "gen_ai.usage.input_tokens", value: { intValue } });
  }
});
