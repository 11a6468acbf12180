import { expect, test } from "vitest";
import { connect, join } from "../support/mcp.ts";
import { createProject, eventually } from "../support/project.ts";

test("SIGKILL in mid-write loses no acknowledged event and no unread mail", async () => {
  const project = createProject();
  const reader = await project.invite("reader");
  const writers = [];
  for (const name of ["w0", "w1", "w2", "w3"]) writers.push(await project.invite(name));
  const acknowledged: string[] = [];

  await Promise.all(
    writers.map(async (writer, index) => {
      for (let life = 0; life < 5; life++) {
        const server = await connect(project, writer);
        // The kill lands while the burst is being written, at a different depth each time.
        const burst = Array.from({ length: 30 }, async (_, count) => {
          const content = `${index}-${life}-${count}`;
          await server.call("send_message", { to: "reader", content });
          acknowledged.push(content);
          if (count === 3 * life + index) process.kill(server.pid, "SIGKILL");
        });
        await Promise.allSettled(burst);
      }
    }),
  );

  const { messages } = await project.json(["inbox"], reader);
  const received = messages.map(({ content }) => content);
  expect(acknowledged.length).toBeGreaterThan(100);
  expect(received).toEqual(expect.arrayContaining(acknowledged));
  expect(new Set(received).size).toBe(received.length);
  const log = await project.log();
  expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
});

test("a server killed while its result cannot be written leaves that mail unread", async () => {
  const project = createProject();
  const alice = await project.invite("alice");
  const server = project.start(["mcp"], alice);
  const send = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "deaf", version: "1" };
  send({ id: 0, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } });
  await eventually(() => expect(server.output.stdout).toContain("serverInfo"));

  // The client stops reading, and its pipe fills up before the mail is written.
  server.child.stdout.pause();
  for (let id = 1; id <= 300; id++) send({ id, method: "tools/list" });
  await project.ok(["send", "alice", "Do not lose me"]);
  send({ id: 301, method: "tools/call", params: { name: "create_task", arguments: { tasks: [{ title: "Marker" }] } } });
  await eventually(async () => expect((await project.json(["task", "list"])).tasks).toHaveLength(1));
  server.child.kill("SIGKILL");

  await eventually(async () => expect(await project.ok(["inbox"], alice)).toContain("Do not lose me"));
});

test("a killed member shows as offline and keeps its task", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await project.ok(["task", "create", "Keep me"]);
  await alice.call("claim_task");
  const seen = async () => (await project.json(["members"])).members.find(({ name }) => name === "alice");
  expect(await seen()).toMatchObject({ status: "online", tasks: ["task-1"] });

  process.kill(alice.pid, "SIGKILL");
  await eventually(async () => expect(await seen()).toMatchObject({ status: "offline", tasks: ["task-1"] }));
});
