import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { createProject, eventually, type Project } from "../support/project.ts";
import { put } from "./home.ts";

/** Stands in for the inbox socket of a Claude Code whose process id is `owner`. */
async function inboxOf(project: Project, owner: number, name = `${owner}.sock`) {
  const path = join(project.root, name);
  const rings: unknown[][] = [];
  const server = createServer(async (socket) =>
    rings.push(
      (await text(socket))
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ),
  );
  await once(server.listen(path), "listening");
  project.onCleanup(() => server.close());
  return { server, rings, env: { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "token" } };
}

async function seatedLead(project: Project, env: Record<string, string>) {
  const lead = await connect(project, { name: "claude-code", env });
  await lead.call("list_members");
  return lead;
}

test("rings its parent's socket with a fixed line, and leaves the mail unread", async () => {
  const project = createProject();
  const { rings, env } = await inboxOf(project, process.pid);
  const lead = await seatedLead(project, env);

  const { message_id } = await project.json(["send", "lead", "Peer text"]);
  await eventually(() => expect(rings).toHaveLength(1));

  const content = expect.stringContaining(`Crewline: mail is waiting (${message_id})`);
  expect(rings[0]).toEqual([
    { type: "auth", token: "token" },
    { type: "user", message: { role: "user", content } },
  ]);
  expect(JSON.stringify(rings)).not.toContain("Peer text");
  expect(await project.ok(["send", "lead", "More"])).toContain("(woken)");
  expect(await lead.call("wait_for_change", { timeout_s: 0 })).toMatch(/Peer text.*More/s);
});

test("an inbox with a random name, as on Windows, is rung if its parent has noted it", async () => {
  const project = createProject();
  const { rings, env } = await inboxOf(project, process.pid, "cc-msg-0123456789abcdef0123456789abcdef");
  const note = { pid: process.pid, messagingSocketPath: env.CLAUDE_CODE_MESSAGING_SOCKET };
  put(project.home, `.claude/sessions/${process.pid}.json`, JSON.stringify(note));
  await seatedLead(project, env);

  await project.ok(["send", "lead", "Wake up"]);

  await eventually(() => expect(rings).toHaveLength(1));
});

test("leaves alone a socket that was only inherited", async () => {
  const project = createProject();
  const { rings, env } = await inboxOf(project, process.pid + 1);
  const lead = await seatedLead(project, env);

  for (const word of ["One", "Two", "Three"]) expect(await project.ok(["send", "lead", word])).toContain("not woken");

  await lead.close();
  expect(rings).toEqual([]);
});

test("once a ring has failed, senders are told", async () => {
  const project = createProject();
  const { server, rings, env } = await inboxOf(project, process.pid);
  const lead = await seatedLead(project, env);
  await project.ok(["send", "lead", "First"]);
  await eventually(() => expect(rings).toHaveLength(1));
  await lead.call("list_members");

  server.close();

  await eventually(async () => expect(await project.ok(["send", "lead", "Again"])).toContain("not woken"));
});
