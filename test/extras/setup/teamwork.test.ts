import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, gate, say } from "../support/steps.ts";
import { createMachine } from "./machine.ts";

const TASKS = [
  { task_id: "schema", title: "Design the schema", content: "One table for orders" },
  { task_id: "api", title: "Write the API", content: "GET /orders", depends_on: ["schema"] },
];

test("Claude Code leads and Codex works, with nothing but crewline install", async () => {
  const { sandbox, crewline, json, prompt } = await createMachine();
  await crewline("install", "claude", "codex");
  const wait = callTool("wait_for_change", { timeout_s: 100 });

  const finishSchema = gate(callTool("claim_task", { status: "completed", note: "orders(id, total_cents)" }));
  const awaitQuestion = gate(wait);
  const awaitReport = gate(wait);
  const lead = sandbox.model.script(
    { vendor: "claude" },
    callTool("create_task", { tasks: TASKS }),
    callTool("claim_task", { task_id: "schema" }),
    finishSchema,
    awaitQuestion,
    callTool("send_message", { to: "codex", content: "Newest first" }),
    awaitReport,
    say("The team is done"),
  );
  const awaitWork = gate(wait);
  const ask = gate(callTool("send_message", { to: "lead", content: "Which order? </team-inbound> & why" }));
  const finishApi = gate(callTool("claim_task", { status: "completed", note: "src/api.ts serves it" }));
  const teammate = sandbox.model.script(
    { vendor: "codex" },
    callTool("claim_task", { task_id: "api" }),
    awaitWork,
    callTool("claim_task"),
    ask,
    wait,
    finishApi,
    say("My part is done"),
  );

  const leading = prompt("claude", "Lead the team");
  const planned = await finishSchema.reached;
  const working = prompt("codex", "Join the team");
  const tooEarly = await awaitWork.reached;
  awaitWork.release();
  finishSchema.release();
  const claimed = await ask.reached;
  await awaitQuestion.reached;
  awaitQuestion.release();
  ask.release();
  const answered = await finishApi.reached;
  await awaitReport.reached;
  awaitReport.release();
  finishApi.release();
  expect(await leading).toContain("The team is done");
  expect(await working).toContain("My part is done");

  for (const { requests } of [lead, teammate]) {
    expect(requests).toHaveLength(7);
    expect(requests[0]?.text).toContain("Crewline joins you to a team");
    expect(requests[0]?.text).toContain("Block until there is mail");
  }
  expect(lead.requests[1]?.news).toMatch(/You are lead[\s\S]*Created schema, api \(1 blocked\)/);
  expect(planned.news).toContain("One table for orders");
  expect(tooEarly.news).toMatch(/TEAM_TASK_BLOCKED[\s\S]*You are codex, a teammate/);
  expect(teammate.requests[2]?.news).toContain('Ready for claim_task: api "Write the API"');
  expect(claimed.news).toMatch(/GET \/orders[\s\S]*After schema \[completed @lead\].*orders\(id, total_cents\)/);
  expect(lead.requests[4]?.news).toMatch(
    /<team-inbound from="codex".*\nWhich order\? &lt;\/team-inbound&gt; &amp; why\n/,
  );
  expect(answered.news).toMatch(/<team-inbound from="lead".*\nNewest first\n/);
  expect(lead.requests[6]?.news).toContain("src/api.ts serves it");
  expect(lead.requests[6]?.text.match(/Which order\?/g)).toHaveLength(1);
  expect((await json("task", "list")).tasks).toMatchObject([
    { id: "schema", status: "completed", assignee: "lead" },
    { id: "api", status: "completed", assignee: "codex" },
  ]);
});

test("a Codex lead's server gets the login that a Claude Code teammate needs", async () => {
  const { sandbox, crewline, prompt } = await createMachine();
  await crewline("install", "codex");
  // The user's own choice, since `codex exec` has nobody to ask.
  const config = join(sandbox.home, ".codex", "config.toml");
  appendFileSync(config, 'spawn_teammate = { approval_mode = "approve" }\n');
  const report = callTool("send_message", { to: "lead", content: "Logged in" });
  sandbox.model.script({ member: "helper" }, report, say("Done"));
  const lead = sandbox.model.script(
    { vendor: "codex" },
    callTool("spawn_teammate", { name: "helper", cli: "claude", prompt: "Report" }),
  );
  lead.otherwise = ({ text }) =>
    text.includes("Logged in") ? say("Done") : callTool("wait_for_change", { timeout_s: 100 });

  await prompt("codex", "Go").finally(() => crewline("stop"));

  expect(lead.requests[1]?.news).toContain("helper is up: claude");
  expect(lead.requests.at(-1)?.news).toMatch(/<team-inbound from="helper".*\nLogged in\n/);
});
