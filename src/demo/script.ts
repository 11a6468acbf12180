import type { Actor, Stage } from "./actor.ts";

export type Cast = Record<"lead" | "alice" | "bob", Actor>;

const TASKS = [
  { task_id: "format", title: "Settle the CSV format", write_scopes: ["docs/csv.md"] },
  { task_id: "writer", title: "Write the exporter", depends_on: ["format"], write_scopes: ["src/export.ts"] },
  { task_id: "reader", title: "Write the importer", depends_on: ["format"], write_scopes: ["src/import.ts"] },
  { task_id: "tests", title: "Test the round trip", depends_on: ["writer", "reader"], reviewers: ["lead"] },
];

async function finish(actor: Actor, note: string): Promise<void> {
  await actor.work();
  await actor.call("claim_task", { status: "completed", note });
}

async function claim(actor: Actor, task_id: string): Promise<void> {
  await actor.work();
  await actor.call("claim_task", { task_id });
}

async function say(actor: Actor, to: string, content: string): Promise<void> {
  await actor.work();
  await actor.call("send_message", { to, content });
}

async function plan({ lead, alice, bob }: Cast, stage: Stage): Promise<void> {
  await lead.call("create_task", { tasks: TASKS });
  await claim(alice, "format");
  await bob.work();
  const { text } = await bob.attempt("claim_task", { task_id: "format" });
  await stage.aside("bob", `tries to claim it too: ${text}`);
  await Promise.all([bob.hear("reader"), finish(alice, "RFC 4180, UTF-8, one header row")]);
}

async function buildInParallel({ alice, bob }: Cast, stage: Stage): Promise<void> {
  await Promise.all([claim(alice, "writer"), claim(bob, "reader")]);
  await Promise.all([alice.hear("dates"), say(bob, "alice", "How do you write dates?")]);
  await bob.work();
  await bob.crash();
  await stage.aside("bob", "loses his server to SIGKILL");
  await say(alice, "bob", "ISO 8601, always in UTC");
  await finish(alice, "exportCsv(rows) streams to any writable");
  await bob.work();
  await bob.hear("ISO 8601");
  await stage.aside("bob", "is back with a new server, still holds his task, and reads the answer");
  await finish(bob, "importCsv(stream) names the line of a bad row");
}

async function review({ lead, alice }: Cast): Promise<void> {
  const vote = async (decision: string, feedback: string): Promise<void> => {
    await lead.work();
    await lead.call("verify_task", { task_id: "tests", decision, feedback });
  };
  await claim(alice, "tests");
  await Promise.all([lead.hear("verify_task"), finish(alice, "12 cases pass")]);
  await Promise.all([alice.hear("line break"), vote("fail", "No case has a line break inside a field")]);
  await Promise.all([lead.hear("verify_task"), finish(alice, "Added it; 13 cases pass")]);
  await vote("pass", "");
  await say(lead, "user", "CSV export and import are done and reviewed.");
}

/** What three models might have done, call for call. */
export async function perform(cast: Cast, stage: Stage): Promise<void> {
  await Promise.all(Object.values(cast).map((actor) => actor.call("list_members")));
  await plan(cast, stage);
  await buildInParallel(cast, stage);
  await review(cast);
}
