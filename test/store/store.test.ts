import fc from "fast-check";
import { expect, test } from "vitest";
import type { Store } from "../../src/journal/store.ts";
import { TeamJournal } from "../../src/journal/team-journal.ts";
import { createProject, eventually } from "../support/project.ts";

// What every store must do. The "postgres" project runs this file unchanged.

function journal() {
  const project = createProject();
  return async (team = "main") => {
    const { store } = await TeamJournal.open(project.journal, team);
    project.onCleanup(() => store.close());
    return store;
  };
}

/** Appends one event for each list of subjects, numbered by what the transaction itself reads. */
function append(store: Store, events: string[][] = [[]], text = "") {
  return store.transact(async (reader) => {
    const stored = (await reader.after(0, 100_000)).length;
    const entries = events.map((subjects, index) => {
      const seq = stored + index + 1;
      return { seq, subjects, json: JSON.stringify({ seq, text }) };
    });
    return { entries };
  });
}

const seqs = (events: string[]) => events.map((json) => JSON.parse(json).seq);
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test("an empty journal reads as empty", async () => {
  const store = await journal()();
  expect(await store.after(0, 10)).toEqual([]);
  expect(await store.about(["a"])).toEqual([]);
  expect(await store.latest("a", 9, 9)).toEqual([]);
  expect(await store.count("a", 0)).toBe(0);
  expect(await store.snapshot()).toBeUndefined();
  expect(await store.held(["seat"])).toEqual(new Set());
});

test("reads agree with a plain list, whatever the subjects and the text", async () => {
  const open = journal();
  const subject = fc.constantFrom("a", "A", "", "NULL", "a\0b", "a\0c", `"{,\\'`, "队列", "é".repeat(3_000));
  const events = fc.array(fc.array(subject, { maxLength: 3 }), { minLength: 1, maxLength: 12 });
  const question = fc.tuple(fc.array(subject, { maxLength: 3 }), fc.nat(6), fc.option(fc.nat(6), { nil: undefined }));
  let teams = 0;
  const property = fc.asyncProperty(events, question, fc.string({ unit: "binary" }), async (all, asked, text) => {
    const [subjects, after, limit] = asked;
    const store = await open(`team-${++teams}`);
    await append(store, all, `${text}\0\ud800`);
    const under = (wanted: string[]) =>
      upTo(all.length).filter((seq) => seq > after && all[seq - 1].some((each) => wanted.includes(each)));
    expect(seqs(await store.after(after, 5))).toEqual(upTo(all.length).slice(after, after + 5));
    expect(seqs(await store.about(subjects, after, limit))).toEqual(under(subjects).slice(0, limit));
    expect(await store.count("a", after)).toBe(under(["a"]).length);
    const earlier = seqs(await store.about(["a"])).filter((seq) => seq <= after);
    expect(seqs(await store.latest("a", after, 3))).toEqual(earlier.reverse().slice(0, 3));
    expect(await store.after(0, 1)).toEqual([JSON.stringify({ seq: 1, text: `${text}\0\ud800` })]);
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});

test("a commit is stored whole or not at all, however large", async () => {
  const store = await journal()();
  const refusal = new Error("no");
  await expect(store.transact(() => Promise.reject(refusal))).rejects.toBe(refusal);
  const entries = [...upTo(1_000), 1].map((seq) => ({ seq, json: "{}", subjects: ["a"] }));
  await expect(store.transact(async () => ({ entries }))).rejects.toThrow();
  expect(await store.after(0, 10)).toEqual([]);
  await append(store, Array(1_001).fill(["a"]));
  expect(seqs(await store.about(["a"]))).toEqual(upTo(1_001));
});

test("a commit can erase events, and they leave the index too", async () => {
  const open = journal();
  const [store, other] = [await open(), await open("other")];
  for (const each of [store, other]) await append(each, [["a"], ["a"], ["a"]]);
  await store.transact(async () => ({ erase: [2], entries: [{ seq: 2, json: '{"seq":-2}', subjects: [] }] }));
  expect(seqs(await store.after(0, 10))).toEqual([1, -2, 3]);
  expect(seqs(await store.about(["a"]))).toEqual([1, 3]);
  expect(seqs(await other.about(["a"]))).toEqual([1, 2, 3]);
});

test("each snapshot replaces the last", async () => {
  const store = await journal()();
  for (const seq of [1, 2]) {
    const snapshot = Uint8Array.of(0, 255, seq);
    await store.transact(async () => ({ entries: [{ seq, json: "{}", subjects: [] }], snapshot }));
    expect([...((await store.snapshot()) ?? [])]).toEqual([0, 255, seq]);
  }
});

test("racing writers take turns from the first commit on, and a reader never skips an event", async () => {
  const open = journal();
  const [reader, ...writers] = await Promise.all(upTo(7).map(() => open()));
  const writing = Promise.all(
    writers.map(async (store) => {
      for (const _ of upTo(20)) await append(store);
    }),
  );
  const seen: number[] = [];
  await eventually(async () => {
    seen.push(...seqs(await reader.after(seen.at(-1) ?? 0, 1_000)));
    expect(seen.at(-1)).toBe(120);
  });
  await writing;
  expect(seen).toEqual(upTo(120));
});

test("teams share nothing", async () => {
  const open = journal();
  const [red, blue] = [await open("red"), await open("blue")];
  await append(red, [["a"], ["a"]]);
  await append(blue, [["a"]]);
  expect([await red.count("a", 0), await blue.count("a", 0)]).toEqual([2, 1]);
  expect([await red.tryLock("seat"), await blue.tryLock("seat")]).not.toContain(undefined);
});

test("a watcher hears of a commit once it can be read, until it stops", async () => {
  const open = journal();
  const [watcher, writer] = [await open(), await open()];
  await append(writer);
  const reads: Promise<string[]>[] = [];
  const stop = watcher.watch(() => reads.push(watcher.after(1, 10)));
  await append(writer);
  await eventually(async () => expect(seqs((await reads.at(-1)) ?? [])).toEqual([2]));
  stop();
  const hints = reads.length;
  await new Promise<void>((resolve) => watcher.watch(resolve));
  expect(reads).toHaveLength(hints);
});

test("a lock has one owner, and ends when it is released or its store closes", async () => {
  const open = journal();
  const [first, second] = [await open(), await open()];
  const taken = await Promise.all([first.tryLock("seat"), first.tryLock("seat"), second.tryLock("seat")]);
  const [lock, ...others] = taken.filter(Boolean);
  expect(others).toEqual([]);
  expect(await first.held(["seat", "mail"])).toEqual(new Set(["seat"]));
  await lock?.release();
  expect(await second.tryLock("seat")).toBeDefined();
  await lock?.release();
  expect(await first.held(["seat"])).toEqual(new Set(["seat"]));
  await second.close();
  expect(await first.tryLock("seat")).toBeDefined();
});

test("asking who holds a lock never keeps anyone from taking it", async () => {
  const open = journal();
  const [taker, asker] = [await open(), await open()];
  for (const _ of upTo(200)) {
    const [, lock] = await Promise.all([asker.held(["seat"]), taker.tryLock("seat"), asker.held(["seat"])]);
    expect(lock).toBeDefined();
    await lock?.release();
  }
});
