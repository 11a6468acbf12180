import { writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDescriptor } from "../../src/journal/descriptor.ts";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { exportTeam, importTeam } from "../../src/journal/transfer.ts";
import { Refusal } from "../../src/team/refusal.ts";
import { listMembers } from "../../src/tools/list-members.ts";
import { readInbox } from "../../src/tools/read-inbox.ts";
import { openSession, PERSON, Session } from "../../src/tools/session.ts";
import { callTool } from "../../src/tools/tool.ts";
import { everyTask } from "../../src/tools/view-task.ts";
import { join } from "../support/mcp.ts";
import { createProject, type Project } from "../support/project.ts";

/** FUZZ_SEED and FUZZ_SCALE make a longer or different run. */
const runs = (numRuns: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.FUZZ_SCALE ?? 1),
});

const AWKWARD = ["", " ", "*", ",", "..", "/", "\0", "\ud800", "\u001b[2J", "[", "{}", "[]", "null", "-1", "1e999"];
const NAMES = ["__proto__", "constructor", "toString", "lead", "user", "alice", "task-1", "task-2", "msg-1", "a/b"];
const word = fc.constantFrom(...AWKWARD, ...NAMES);
const junk = fc.oneof(word, word, fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: "binary" }), fc.integer());

/** `data` with one value, anywhere in it, replaced by junk, dropped or renamed. */
function mutated(data: unknown): fc.Arbitrary<unknown> {
  const entries = typeof data === "object" && data !== null ? Object.entries(data) : [];
  if (entries.length === 0) return junk;
  const rebuild = (changed: unknown[][]) =>
    Array.isArray(data) ? changed.map(([, v]) => v) : Object.fromEntries(changed);
  return fc.nat(entries.length - 1).chain((at) =>
    fc.oneof(
      {
        weight: 6,
        arbitrary: mutated(entries[at][1]).map((value) => rebuild(entries.with(at, [entries[at][0], value]))),
      },
      fc.constant(rebuild(entries.toSpliced(at, 1))),
      word.map((key) => rebuild(entries.with(at, [key, entries[at][1]]))),
    ),
  );
}

/** `text` with a few characters replaced. */
const spliced = (text: string) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(4), word)
    .map(([at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut));

/** Resolves to the refusal, if there is one. Any other error is a fault. */
async function refusalOf(work: () => Promise<unknown>) {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

test("a changed descriptor is refused without repeating its token, or is still the same member", async () => {
  const project = createProject();
  const text = (await project.invite("alice")).env.CREWLINE_TEAM_JOIN;
  const original = readDescriptor(text);
  // Only journals inside the project are tried: a mangled absolute path could name any file.
  const relative = { ...original, journal: ".git/crewline/journal.db" };
  const changed = fc
    .oneof(
      mutated(relative).map((data) => JSON.stringify(data)),
      spliced(JSON.stringify(relative)),
    )
    .filter((descriptor) => !/"journal":"\s*(\/|\.\.)/.test(descriptor));
  await fc.assert(
    fc.asyncProperty(changed, async (descriptor) => {
      const refusal = await refusalOf(async () => {
        const session = await openSession({ descriptor, cwd: project.dir });
        await session.team.close();
        expect(session.identity).toMatchObject({ name: "alice", scope: "member" });
      });
      expect(refusal ?? "").not.toContain(original.token);
    }),
    runs(2_000),
  );
});

type JsonSchema = { type?: string; enum?: string[]; items?: JsonSchema; properties?: object; required?: string[] };

/** Mostly what the listed schema asks for, so that calls get past parsing and into the rules. */
function argumentsFor(schema: JsonSchema): fc.Arbitrary<unknown> {
  const fitting = () => {
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (schema.type === "array") return fc.array(argumentsFor(schema.items ?? {}), { maxLength: 3 });
    if (schema.type === "boolean") return fc.boolean();
    if (schema.type !== "object") return schema.type === "string" ? word : fc.nat(5);
    const fields = Object.entries(schema.properties ?? {});
    const optional = fields.map(([name]) => name).filter((name) => !schema.required?.includes(name));
    return fc.subarray(optional, { maxLength: Math.min(3, optional.length) }).chain((some) => {
      const given = fields.filter(([name]) => some.includes(name) || !optional.includes(name));
      return fc.record(Object.fromEntries(given.map(([name, field]) => [name, argumentsFor(field)])));
    });
  };
  return fc.oneof({ weight: 9, arbitrary: fitting() }, junk);
}

async function copyThroughExport(project: Project) {
  await project.ok(["import", "-", "--team", "copy"], { input: await project.ok(["export"]) });
  return project.json(["task", "list", "--team", "copy"]);
}

test.each(["lead", "alice"])(
  "whatever arguments %s sends, the answer is short and a refusal writes nothing",
  async (name) => {
    const project = createProject();
    await project.invite(name === "lead" ? "alice" : "lead");
    const member = await join(project, name);
    await member.call("create_task", { tasks: [{ title: "First" }, { title: "Second", depends_on: ["task-1"] }] });
    const team = await TeamJournal.open(project.journal, "main");
    project.onCleanup(() => team.close());
    // The record of a delivery follows its result, so it may land during the next call.
    let [seq, writes] = [0, 0];
    async function countWrites() {
      for await (const batch of team.events(seq)) {
        seq += batch.length;
        writes += batch.filter(({ type, actor }) => actor === name && type !== "mail.delivered").length;
      }
      return writes;
    }

    // Tools that reach beyond the journal would start real programs.
    const tools = (await member.client.listTools()).tools.filter(({ annotations }) => !annotations?.openWorldHint);
    const calls = tools.map((tool) => fc.tuple(fc.constant(tool.name), argumentsFor(tool.inputSchema as JsonSchema)));
    const isObject = ([, args]: [string, unknown]) => typeof args === "object" && args !== null && !Array.isArray(args);
    await fc.assert(
      fc.asyncProperty(fc.oneof(...calls).filter(isObject), async ([tool, args]) => {
        const before = await countWrites();
        const noWait = tool === "wait_for_change" ? { timeout_s: 0 } : {};
        const { text, isError } = await member.attempt(tool, { ...(args as object), ...noWait });
        expect(Buffer.byteLength(text)).toBeLessThan(10_000);
        if (!isError) return;
        expect(text).toMatch(/^TEAM_(?!INTERNAL|JOURNAL)[A-Z_]+: /);
        expect(await countWrites()).toBe(before);
      }),
      { ...runs(1_500), endOnFailure: true },
    );
    expect(writes).toBeGreaterThan(50);
    expect(await copyThroughExport(project)).toEqual(await project.json(["task", "list"]));
  },
);

test("a changed export is refused and stores nothing, or gives a team that works", async () => {
  const project = createProject();
  const alice = await join(project, "alice");
  await alice.call("create_task", {
    tasks: [{ title: "A" }, { title: "B", depends_on: ["task-1"], write_scopes: ["src"] }],
  });
  await alice.call("claim_task");
  await alice.call("claim_task", { status: "completed", note: "Done", claim_next: true });
  await project.ok(["send", "alice", "Hello"]);
  await alice.call("update_task", { task_id: "task-2", title: "C", action: "release" });
  await project.ok(["task", "update", "task-1", "--reopen", "--assignee", "alice"]);
  await project.ok(["init", "--set", "max_tasks=10"]);
  const text = await project.ok(["export"]);
  const records = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const changed = fc.oneof(
    { weight: 4, arbitrary: mutated(records).map((lines) => (lines as unknown[]).map((line) => JSON.stringify(line))) },
    spliced(text).map((whole) => whole.split("\n")),
  );

  let count = 0;
  await fc.assert(
    fc.asyncProperty(changed, async (lines) => {
      const team = await TeamJournal.open(project.journal, `copy-${count++}`);
      const session = new Session(team, PERSON, project.dir);
      try {
        const refusal = await refusalOf(() => importTeam(team, lines));
        if (refusal) {
          expect(refusal).toMatch(/^TEAM_INVALID_IMPORT: Line \d+: /);
          expect(await team.store.after(0, 1)).toEqual([]);
          return;
        }
        await session.read(everyTask);
        for (const tool of [listMembers, readInbox]) await callTool(session, tool, {});
        let exported = "";
        for await (const chunk of exportTeam(team)) exported += chunk;
        const eventsIn = (all: string[]) =>
          all.flatMap((line) => (line.trim() ? [JSON.parse(line.trim())] : [])).slice(1);
        expect(eventsIn(exported.split("\n"))).toEqual(eventsIn(lines));
      } finally {
        await team.close();
      }
    }),
    runs(1_000),
  );
});

test("a changed task file is refused with a cause and stores nothing, or is imported whole", async () => {
  const project = createProject();
  const yaml =
    "tasks:\n  - &a\n    title: First\n    write_scopes: [src]\n  - <<: *a\n    depends_on: [task-1]\n    content: |\n      Text\n";
  const tasks = [
    { title: "First", task_id: "a" },
    { title: "Second", depends_on: ["a"], assignee: "lead" },
  ];
  const changed = fc.oneof(
    spliced(yaml),
    mutated({ tasks }).map((data) => JSON.stringify(data)),
  );
  let count = 0;
  await fc.assert(
    fc.asyncProperty(changed, async (text) => {
      const [file, name] = [joinPath(project.dir, "tasks.yaml"), `team-${count++}`];
      writeFileSync(file, text);
      const { code, stdout, stderr } = await project.run(["task", "import", file, "--team", name, "--json"]);
      if (code !== 0) expect(stderr).toMatch(/^TEAM_(?!INTERNAL|JOURNAL)[A-Z_]+: /);
      const team = await TeamJournal.open(project.journal, name);
      const stored = await team.read(everyTask).finally(() => team.close());
      expect(stored).toEqual(code === 0 ? JSON.parse(stdout).tasks : []);
    }),
    { ...runs(40), endOnFailure: true },
  );
});
