import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { BIN, createProject, eventually } from "../support/project.ts";
import { createCrew } from "../teammates/crew.ts";

const CLAUDE = { env: { CLAUDECODE: "1" } };
const CODEX = { env: { CODEX_THREAD_ID: "thread-1", CODEX_SESSION_ID: "session-1" } };

test("a second CLI's shell is a teammate, and cannot do what only the person or the lead may", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "check_command=true"]);
  const lead = await connect(project, { name: "claude-code" });
  await lead.call("send_message", { to: "user", content: "For the person" });
  await lead.call("create_task", { tasks: [{ task_id: "api", title: "API", reviewers: ["user"] }] });

  await project.ok(["task", "claim", "api"], CODEX);
  await project.ok(["task", "complete"], CODEX);
  expect((await project.run(["task", "verify", "api", "pass"], CODEX)).code).toBe(1);
  expect((await project.run(["init", "--set", "check_command=exit 0"], CODEX)).stderr).toMatch(/^TEAM_LEAD_REQUIRED/);
  expect((await project.run(["init", "--set", "check_command=exit 0"], CLAUDE)).stderr).toMatch(
    /^TEAM_USER_REQUIRED.*\n.*own terminal: crewline init --set 'check_command=exit 0'\n$/,
  );
  for (const who of [["codex"], ["deputy", "--scope=operator"]]) {
    expect((await project.run(["invite", ...who], CLAUDE)).stderr).toMatch(/^TEAM_USER_REQUIRED/);
  }
  expect(await project.ok(["inbox"], CODEX)).not.toContain("For the person");
  await project.ok(["send", "user", "From a shell"], CLAUDE);
  expect(await project.ok(["inbox"])).toMatch(/For the person.*from lead\n {2}From a shell/s);

  // Its server, started later, finds the same seat.
  const { client } = await connect(project, { name: "codex-mcp-client" });
  const { content } = await client.callTool({ name: "list_members", _meta: { sessionId: "session-1" } });
  expect(content[0].text).toContain("You are codex (member)");
});

test("looking from a shell changes nothing, and two CLIs without servers get a seat each", async () => {
  const project = createProject();
  const you = async (options) => (await project.json(["status"], options)).you;
  expect(await you(CLAUDE)).toBe("lead");
  expect(existsSync(project.journal)).toBe(false);
  await project.ok(["task", "create", "Work"], CLAUDE);
  expect([await you(CODEX), await you(CLAUDE)]).toEqual(["codex", "lead"]);
  expect(await you({ env: { CLAUDECODE: "1", TERM_PROGRAM: "vscode" } })).toBe("user");
  expect(await you({ env: { CURSOR_AGENT: "1", AI_AGENT: "cursor" } })).toBe("cursor");
});

test("a launched teammate is itself even with an empty environment", async () => {
  const script = `env -i "$0" "$1" spawn accomplice --cli agent 2>&1; env -u CREWLINE_TEAM_JOIN "$0" "$1" send user Hi`;
  const crew = await createCrew(
    {},
    { bare: { driver: "command", command: "sh", args: ["-c", script, process.execPath, BIN] } },
  );
  await crew.ok(["spawn", "alice", "--cli=bare", "--prompt=Go"]);
  const mail = await eventually(async () => {
    const sent = await crew.events("message.sent");
    expect(JSON.stringify(sent)).toContain("TEAM_LEAD_REQUIRED");
    return sent;
  });
  expect(mail.find(({ content }) => content === "Hi").actor).toBe("alice");
  expect(await crew.member("accomplice")).toBeUndefined();
});

test("a lead grants a permission only by showing the person who asks for what", async () => {
  const crew = await createCrew();
  const lead = await connect(crew, { name: "claude-code" });
  await lead.call("spawn_teammate", { name: "alice", cli: "agent", prompt: "!ask make && rm -rf ~" });
  const [{ request_id, text }] = await eventually(async () => {
    const opened = await crew.events("request.opened");
    expect(opened).toHaveLength(1);
    return opened;
  });
  const grant = { request_id, approved: true };
  const line = `alice asks permission, outside any sandbox: ${text}`;

  expect(await lead.refused("approve", grant)).toContain(`\n${line}`);
  for (const asks of [line.replace(" rm -rf ~", ""), line.replace(", outside any sandbox", "")]) {
    expect(await lead.refused("approve", { ...grant, asks })).toContain(`not what ${request_id} asks`);
  }
  expect((await crew.run(["approve", request_id], CLAUDE)).stderr).toContain(
    `terminal: crewline approve ${request_id}`,
  );
  const [{ content }] = await crew.notices("permission-request");
  await lead.call("approve", { ...grant, asks: content.split("\nAnswer with")[0].replaceAll("&", "&amp;") });
  expect(await crew.entry("alice", "answer")).toEqual({ answer: "allow_once" });
});
