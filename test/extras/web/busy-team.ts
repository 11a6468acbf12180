import { TeamJournal } from "../../../src/journal/team-journal.ts";
import type { Project } from "../../support/project.ts";
import { importEvents } from "../../web/board.ts";

const HOST = "elsewhere";

/** Three quarters of an hour in the life of a team, with something in every state. */
function story() {
  const events: object[] = [];
  let clock = Date.now() - 45 * 60_000;
  const runs = new Map<string, number>();

  const emit = (actor: string, type: string, fields: object) => {
    clock += 2_000;
    events.push({ time: new Date(clock).toISOString(), actor, type, ...fields });
  };
  const after = (minutes: number) => {
    clock += minutes * 60_000;
  };
  const run = (member: string, type: string, fields = {}) =>
    emit("crewline", type, { member, run: runs.get(member), ...fields });
  const task = (actor: string, type: string, n: number, fields = {}) =>
    emit(actor, `task.${type}`, { task_id: `task-${n}`, ...fields });
  const claim = (assignee: string, n: number, status = "in_progress") =>
    task(assignee, "claimed", n, { assignee, status });
  const complete = (actor: string, n: number, note: string) => task(actor, "completed", n, { note, depends_on: [] });
  const mail = (from: string, to: string, content: string) => emit(from, "message.sent", { to: [to], content });
  const ask = (member: string, kind: string, text: string, more = {}) =>
    emit("crewline", "request.opened", { request_id: `req-${events.length + 1}`, kind, member, text, ...more });
  const usage = (tokens: number, cost_usd: number) => ({ input_tokens: tokens, output_tokens: tokens / 10, cost_usd });

  function spawn(member: string, cli: string, model: string, plan_first = false) {
    emit("lead", "member.joined", { member, scope: "member", human: false, plan_first, description: "" });
    runs.set(member, events.length + 1);
    run(member, "run.requested", { launch: { cli, host: HOST, cwd: "/shop", model } });
    run(member, "run.started", { cwd: "/shop" });
    run(member, "turn.started");
  }

  function create(n: number, title: string, needs: number[], scope = "", reviewers: string[] = []) {
    task("lead", "created", n, {
      title,
      content: `${title}. Keep the public API as it is, and add tests for what changes.`,
      depends_on: needs.map((each) => `task-${each}`),
      write_scopes: scope ? [scope] : [],
      assignee: null,
      reviewers: reviewers.map((name) => ({ name, role: "verifier" })),
    });
  }

  mail("user", "lead", "Move checkout to the new payments API. Keep the old flow working behind a flag.");
  spawn("ada", "claude", "sonnet");
  spawn("brook", "codex", "gpt-5-codex");
  spawn("cyrus", "gemini", "gemini-2.5-pro", true);
  spawn("dana", "claude", "opus");
  create(1, "Map the current checkout flow", []);
  create(2, "Design the payment intent schema", []);
  create(3, "Add the feature flag", []);
  create(4, "Write the payments client", [1, 2], "src/payments", ["brook", "lead"]);
  create(5, "Migrate the orders table", [2], "db");
  create(6, "Verify webhook signatures", [2], "src/api/webhooks");
  create(7, "Make retries idempotent", [1], "src/api");
  create(8, "Rebuild the card form", [3], "web/checkout");
  create(9, "Handle refunds and disputes", [4, 6]);
  create(10, "Test checkout end to end", [4, 7, 8]);
  create(11, "Backfill past orders", [5]);
  create(12, "Document the rollout", [3]);
  create(13, "Remove the old gateway", [9, 10, 11]);
  claim("ada", 1);
  claim("dana", 2);
  claim("brook", 3);
  after(6);
  complete("brook", 3, "The flag is payments_v2, off by default.");
  after(3);
  complete("dana", 2, "One intent per order; amounts are in minor units.");
  claim("brook", 5);
  mail("dana", "brook", "Amounts are integers in minor units. The orders table still has decimals.");
  after(3);
  complete("ada", 1, "Three entry points; see docs/checkout.md.");
  claim("dana", 4);
  after(2);
  claim("ada", 7);
  after(11);
  complete("brook", 5, "Reversible, and takes no table lock.");
  claim("brook", 6);
  claim("cyrus", 8, "planning");
  after(9);
  task("dana", "submitted", 4, { note: "The client covers intents, captures and timeouts. 41 tests pass." });
  after(2);
  task("brook", "voted", 4, { vote: { reviewer: "brook", decision: "pass", feedback: "Timeouts are well tested." } });
  for (const [member, tokens, cost] of [
    ["ada", 412_000, 1.84],
    ["brook", 655_000, 0],
    ["cyrus", 96_000, 0],
    ["dana", 530_000, 6.12],
  ] as const) {
    run(member, "turn.ended", { usage: usage(tokens, cost), outcome: "completed" });
    if (member !== "dana") run(member, "turn.started");
  }
  run("ada", "turn.activity", { activity: "Edit src/api/retry.ts" });
  const plan = "Split the form into hosted fields, then switch on payments_v2. The old form stays as it is.";
  task("cyrus", "planned", 8, { plan });
  ask("brook", "permission", "npm install --save-exact svix@1.42.0");
  ask("cyrus", "plan", plan, { task_id: "task-8" });
  mail("lead", "user", "Should refunds of old orders go through the old gateway or the new one?");

  const step = (type: string, n: number, fields: object) =>
    emit("user", `step.${type}`, { workflow_id: "wf-1", step: String(n), ...fields });
  emit("user", "workflow.started", { workflow_id: "wf-1", name: "review-changes", cwd: "/shop", args: [] });
  for (const [n, file] of ["client.ts", "intent.ts", "retry.ts", "schema.sql"].entries()) {
    step("started", n, { label: `Review ${file}`, phase: n ? "Review" : "Survey", cli: n % 2 ? "codex" : "claude" });
    if (n < 2) step("finished", n, { answer: "No findings.", usage: usage(20_000, 0.08) });
  }
  return events;
}

/** Fills the project's team, and stands in for the processes whose holds make it look alive. */
export async function busyTeam(project: Project) {
  await importEvents(project, story());
  const team = await TeamJournal.open(project.journal, "main");
  project.onCleanup(() => team.close());
  for (const name of [`supervisor.${HOST}`, "seat.lead", "workflow.wf-1"]) await team.store.tryLock(name);
}
