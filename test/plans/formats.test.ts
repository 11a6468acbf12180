import fc from "fast-check";
import { expect, test } from "vitest";
import { withPlanFile } from "../../src/cli/plan-file.ts";
import { importPlan } from "../../src/plans/import.ts";
import { allPrerequisites } from "../../src/team/landing/lookup.ts";
import { createProject } from "../support/project.ts";
import { MemoryTeam } from "../support/rules.ts";
import { writeFiles } from "../worktrees/repository.ts";
import { BEADS, CHECKLIST, SPEC_KIT, TASK_MASTER } from "./samples.ts";

const graphOf = ({ tasks }) =>
  Object.fromEntries(tasks.map(({ id, depends_on }) => [id, depends_on.toSorted().join(" ")]));
const reasonsOf = ({ skipped }) => Object.fromEntries(skipped.map(({ id, reason }) => [id, reason]));
const taskIn = ({ tasks }, id) => tasks.find((task) => task.id === id);

function withPlans() {
  const project = createProject();
  return {
    ...project,
    import(name, text, ...flags) {
      writeFiles(project.dir, { [name]: text });
      return project.json(["task", "import", name, ...flags]);
    },
    /** The same with no process to start, into a new team. */
    async read(name, text, team = new MemoryTeam()) {
      writeFiles(project.dir, { [name]: text });
      const plan = async (plan) =>
        team.write("user", (draft, me) => importPlan(draft, me, { ...plan, origin: () => "" }));
      return withPlanFile(`${project.dir}/${name}`, undefined, {
        plan,
        data: () => expect.fail("Not taken for a plan"),
      });
    },
  };
}

test("Spec Kit: phases, [P] and stated prerequisites become the graph, and importing again adds what is new", async () => {
  const project = withPlans();
  const first = await project.import("tasks.md", SPEC_KIT);
  expect(graphOf(first)).toEqual({
    T002: "",
    T003: "T002",
    T004: "T002 T006",
    T006: "T003",
    T007: "T004 T006",
    T008: "T004 T006",
    T009: "T004 T006",
    T010: "T004 T006 T009",
    T011: "T007 T008 T009 T010",
  });
  expect(reasonsOf(first)).toEqual({ T001: "finished", T005: "finished", "line 46": "a box with no task id" });
  expect(first.tasks.flatMap(({ write_scopes }) => write_scopes).join(" ")).toBe(
    "package.json src/row.ts src/quote.ts src/escape.ts app/(shop)/[id]/page.tsx src/ui src/mail.ts README.md",
  );
  expect(["T007", "T009", "T010"].map((id) => taskIn(first, id).priority)).toEqual([1, -1, undefined]);
  expect(taskIn(first, "T007").content).toMatch(/It has a heading.*A click saves a file.*plan in tasks.md/s);

  const edited = SPEC_KIT.replace("TXXX", "T012").replace("[ ] T002", "[x] T002");
  const again = await project.import("tasks.md", edited);
  expect(graphOf(again)).toEqual({ T012: "T011" });
  expect(again.notes).toEqual([expect.stringContaining("open on the board: T002")]);
  const other = await project.run(["task", "import", "-"], {
    input: "- [ ] T003 Log in\n- [ ] T004 Log out\n- [ ] T099 Go",
  });
  expect(other.stderr).toMatch(/line 1: The team has another plan's tasks.*crewline finish/);
});

test("a checklist: numbers keep their order, boxes inside boxes are steps, and ids outlast an edit", async () => {
  const project = withPlans();
  const first = await project.import("TODO.md", CHECKLIST);
  const [index, words, box, results] = first.tasks;
  expect(first.tasks.map(({ depends_on }) => depends_on)).toEqual([[], [], [index.id, words.id], [box.id]]);
  expect([words.id, box.id]).toEqual(["添加中文分词", "add-the-box"]);
  expect(index).toMatchObject({
    write_scopes: ["src/index.ts"],
    content: expect.stringMatching(/Skip drafts.*under a second/s),
  });
  expect(results.content).not.toContain("under a second");
  expect(reasonsOf(first)).toEqual({
    "choose-a-library": "finished",
    "add-voice-input": "cancelled",
    "line 12": expect.stringContaining("a criterion"),
  });
  expect(graphOf(await project.import("TODO.md", `- [ ] Ask around\n\n${CHECKLIST}`))).toEqual({ "ask-around": "" });
});

test("a checklist: what is no work is skipped with its reason, and criteria reach the tasks", async () => {
  const imported = await withPlans().read(
    "TODO.md",
    `## Work
- [ ] **Search:** index src/**/*.ts
- [x] Log in
  - [ ] With a key
## 5. Success metrics
### For readers
- [ ] Quick
## Out of scope
- [ ] Voice`,
  );
  expect(imported.tasks).toMatchObject([
    { title: "Search: index src/**/*.ts", content: expect.stringContaining("- Quick") },
  ]);
  expect(Object.keys(reasonsOf(imported))).toEqual(["log-in", "line 9", "line 7"]);
  expect(imported.notes).toContain("Open, but skipped as steps of a finished item: line 4.");
});

test("Spec Kit: a miscounted id and a closing summary are no reason to refuse a plan", async () => {
  const imported = await withPlans().import(
    "tasks.md",
    `## Phase 1
- [ ] T001 Schema
- [x] T002 Seed
## Phase 2
- [ ] T002 — Page
- [ ] T003 - Button (**depends on** \`T004\`–\`T006\`)
- [ ] T004 [P] Left
- [ ] T005 [P] Middle
- [ ] T006 [P] Right
## Done when
- [ ] T001 ～ T003 are done`,
  );
  expect(graphOf(imported)).toMatchObject({ T001: "", "T002-2": "T001", T003: "T002-2 T004 T005 T006" });
  expect(imported.tasks.map(({ title }) => title[0]).join("")).toBe("SPBLMR");
  expect(reasonsOf(imported)).toEqual({ T002: "finished", "line 11": "a summary of other tasks" });
  expect(imported.notes).toEqual(["Some tasks share an id. Read line 5 as T002-2."]);
});

test("Beads: an epic stands for its children, and what could never start is skipped with the reason", async () => {
  const project = withPlans();
  const imported = await project.json(["task", "import", "-"], { input: BEADS });
  expect(graphOf(imported)).toEqual({ "b-1": "", "b-2.1": "b-1", "b-2.2": "b-1", "b-3": "b-2.1 b-2.2" });
  expect(taskIn(imported, "b-1")).toMatchObject({ priority: 2, estimate: 30, write_scopes: ["db/schema.sql"] });
  expect(taskIn(imported, "b-2.1").content).toContain("Acceptance criteria:\nGives 404");
  expect(reasonsOf(imported)).toEqual({
    "b-2": "an epic, which its children stand for",
    "b-4": "finished",
    "b-5": "deferred",
    "b-6": "waits for b-5",
    "b-7": "meant only for when another fails",
    "b-8": "waits for external:lib:v2, which is not in the plan",
    "b-9": "cancelled",
  });
  expect(await project.ok(["task", "import", "-"], { input: BEADS })).toContain(
    "Nothing to add.\nSkipped 4 (already imported)",
  );
});

test("Task Master: one tag is read, ids are compared as text, and subtasks are steps", async () => {
  const project = withPlans();
  const imported = await project.import("tasks.json", JSON.stringify(TASK_MASTER, null, 2), "--tag=master");
  expect(graphOf(imported)).toEqual({ 2: "", 3: "2", 4: "3" });
  expect(taskIn(imported, "2")).toMatchObject({
    priority: 1,
    write_scopes: ["src/parse.ts"],
    content: expect.stringMatching(/Feed it an empty file.*\(finished\) Lexer\n- Grammar/s),
  });
  expect((await project.read("old.json", JSON.stringify(TASK_MASTER.master))).tasks).toHaveLength(3);
  await expect(project.read("tasks.json", JSON.stringify(TASK_MASTER))).rejects.toThrow(/master, later.*--tag/);
});

test("a plan means the same however it was saved or typed", async () => {
  const project = withPlans();
  const meaning = async (name, text) => {
    const { tasks, skipped } = await project.read(name, text);
    return [tasks.map(({ id, title, depends_on, write_scopes }) => [id, title, depends_on, write_scopes]), skipped];
  };
  const saved = [
    (text) => `\uFEFF${text}`,
    ...["\r\n", "\r", "  \n"].map((end) => (text) => text.replaceAll("\n", end)),
  ];
  const typed = [
    ...["* ", "+ ", "-", "• ", "-\u00a0", "-\t", ""].map((bullet) => (text) => text.replace(/^- (?=\[)/gm, bullet)),
    (text) => text.replaceAll("[ ]", "[]").replace(/\[x\]/gi, "[✓]"),
    (text) => text.replace(/^ {2}/gm, "\t"),
    (text) => text.replace(/(?<=\] )T\d+|\[P\]|\[US\d\]|Phase|Step/g, (word) => word.toLowerCase()),
    (text) => text.replace(/(?<=\] )T\d+/g, "**$&**:"),
  ];
  const samples = {
    "a.md": SPEC_KIT,
    "b.txt": CHECKLIST,
    "c.jsonl": BEADS,
    "d.json": JSON.stringify(TASK_MASTER.master, null, 2),
  };
  for (const [name, text] of Object.entries(samples)) {
    const clean = await meaning(name, text);
    for (const change of name.includes("json") ? saved : [...saved, ...typed])
      expect(await meaning(name, change(text)), change(text)).toEqual(clean);
  }
});

test("what is unclear is refused with its line", async () => {
  const project = withPlans();
  const cases = [
    ["a.md", "- [ ] One\n- [?] Two", /line 2: .*whether \[\?\] means done/],
    ["a.md", "- [ ] One\n\nThen:\n\n    - [ ] Two", /line 5: .*does not take it for a list item/],
    ["a.md", "```\n- [ ] One\n```", /has no checklist/],
    ["a.md", "- [ ] T001 One\n- T002 Two", /line 2: T002 has no box/],
    ["a.md", "- [x] T001 One\n\n- [ ] T001 One", /line 3: "T001" appears twice/],
    ["a.md", "## Phase 1\n- [ ] T001 One\n## Status\n- [ ] T001 Begun", /line 4: "T001" appears twice/],
    ["a.md", "- [ ] T001 One\n- [ ] T001 Two\n- [ ] T002 Go (after T001)", /line 3: .*lines 1, 2 share that id/],
    ["a.md", "# A\n- [ ] T001 One (after T002)\n- [ ] T002 Two (after T001)", /line 2: .*T001 -> T002 -> T001/],
    ["a.jsonl", `${BEADS}<<<<<<< HEAD\n`, /line 13: This is a merge conflict's marker/],
    [
      "a.json",
      '{"tasks": [\n{"id": 1, "title": "A", "status": "done"},\n{"id": 2, "title": "B",\n"priority": "soon"}]}',
      /line 4: .*"soon"/,
    ],
  ];
  for (const [name, text, refusal] of cases) await expect(project.read(name, text), text).rejects.toThrow(refusal);
});

test("the order of a Spec Kit plan makes no cycle, keeps what is stated, and puts set-up first and polish last", async () => {
  const project = withPlans();
  const task = fc.record({
    rank: fc.nat(9),
    other: fc.nat(20),
    isParallel: fc.boolean(),
    isDone: fc.boolean(),
    phase: fc.nat(3),
  });
  const property = fc.asyncProperty(fc.array(task, { maxLength: 12 }), async (drawn) => {
    const tasks = drawn
      .toSorted((a, b) => a.phase - b.phase)
      .map((each, index) => ({ ...each, id: `T${100 + index}` }));
    const stated = ({ rank, other }) => (tasks[other]?.rank < rank ? tasks[other] : undefined);
    const lines = tasks.flatMap((each, index) => [
      each.phase === tasks[index - 1]?.phase
        ? []
        : `## Phase ${each.phase + 2}${each.phase ? `: User Story ${each.phase}` : ""}`,
      `- [${each.isDone ? "x" : " "}] ${each.id} ${each.isParallel ? "[P] " : ""}Do it${stated(each) ? ` (depends on ${stated(each).id})` : ""}`,
    ]);
    const team = new MemoryTeam();
    await project.read(
      "a.md",
      ["## Phase 1", "- [ ] T001 First", ...lines.flat(), "## Phase 9", "- [ ] T999 Last"].join("\n"),
      team,
    );
    const before = (id) =>
      team.write("user", (draft) => allPrerequisites(draft, draft.state.board.get(id)).map((each) => each.id));
    const open = tasks.filter(({ isDone }) => !isDone);
    expect(before("T999").sort()).toEqual(["T001", ...open.map(({ id }) => id)]);
    for (const each of open) {
      expect(before(each.id)).toContain("T001");
      if (stated(each)?.isDone === false) expect(before(each.id)).toContain(stated(each).id);
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 150 });
});
