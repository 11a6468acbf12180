import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Actor, Stage } from "./actor.ts";
import { writeFiles } from "./project.ts";

export type Cast = Record<"lead" | "alice" | "bob", Actor>;

const TASKS = [
  { task_id: "writer", title: "Write the exporter" },
  { task_id: "reader", title: "Write the importer" },
  { task_id: "tests", title: "Test the round trip", depends_on: ["writer", "reader"], reviewers: ["lead"] },
];

const WRITER = {
  "write.mjs": 'export const toCsv = (rows) => rows.map((row) => row.join(",")).join("\\n");\n',
  "index.mjs": 'export * from "./write.mjs";\n',
};
const READER = {
  "read.mjs": 'export const fromCsv = (text) => text.split("\\n").map((line) => line.split(","));\n',
  "index.mjs": 'export * from "./read.mjs";\n',
};

const testOf = (rows: string): Record<string, string> => ({
  "test.mjs": `import { deepEqual } from "node:assert";
import { fromCsv, toCsv } from "./index.mjs";
deepEqual(fromCsv(toCsv(${rows})), ${rows});\n`,
});

async function claim(actor: Actor, task_id: string): Promise<void> {
  await actor.work();
  await actor.call("claim_task", { task_id });
}

async function finish(actor: Actor, files: Record<string, string>, note: string): Promise<void> {
  await actor.work();
  writeFiles(actor.folder, files);
  await actor.call("claim_task", { status: "completed", note });
}

async function say(actor: Actor, to: string, content: string): Promise<void> {
  await actor.work();
  await actor.call("send_message", { to, content });
}

async function buildInParallel({ alice, bob }: Cast, stage: Stage): Promise<void> {
  await Promise.all([claim(alice, "writer"), claim(bob, "reader")]);
  await Promise.all([alice.hear("separator"), say(bob, "alice", "Which separator do you write?")]);
  await bob.work();
  await bob.crash();
  await stage.aside("bob", "loses his server to SIGKILL");
  await say(alice, "bob", "A comma, with no header row");
  await finish(alice, WRITER, "toCsv(rows) returns the text");
  await bob.work();
  await bob.hear("A comma");
  await stage.aside("bob", "is back with a new server, still holds his task, and reads the answer");
}

async function resolveConflict({ bob }: Cast, stage: Stage): Promise<void> {
  await bob.work();
  writeFiles(bob.folder, READER);
  const { text } = await bob.attempt("claim_task", { status: "completed", note: "fromCsv(text) returns the rows" });
  await stage.aside("bob", `hands in reader, and gets it back: ${/It conflicts.*/.exec(text)?.[0] ?? text}`);
  const marked = readFileSync(join(bob.folder, "index.mjs"), "utf8");
  for (const line of marked.trimEnd().split("\n")) await stage.aside("", `  ${line}`);
  await bob.work(2);
  await stage.aside("bob", "keeps both lines, with no turn from the lead");
  await finish(bob, { "index.mjs": marked.replace(/^[<=>]{7}.*\n/gm, "") }, "");
}

async function review({ lead, alice }: Cast): Promise<void> {
  const vote = async (decision: string, feedback: string): Promise<void> => {
    await lead.work();
    await lead.call("verify_task", { task_id: "tests", decision, feedback });
  };
  await claim(alice, "tests");
  await Promise.all([lead.hear("verify_task"), finish(alice, testOf('[["a", "b"]]'), "One row survives.")]);
  await Promise.all([alice.hear("second row"), vote("fail", "No case has a second row")]);
  await Promise.all([lead.hear("verify_task"), finish(alice, testOf('[["a", "b"], ["c", "d"]]'), "So do two.")]);
  await vote("pass", "");
}

/** What three models might have done, call for call. */
export async function perform(cast: Cast, stage: Stage): Promise<void> {
  await cast.lead.call("create_task", { tasks: TASKS });
  await buildInParallel(cast, stage);
  await resolveConflict(cast, stage);
  await review(cast);
  await cast.lead.work();
  await cast.lead.call("merge_work");
}
