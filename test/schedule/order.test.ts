import fc from "fast-check";
import { expect, test } from "vitest";
import { nextTask, whyHeldBack } from "../../src/team/schedule/choose.ts";
import { forecast, forecastText } from "../../src/team/schedule/forecast.ts";
import { takerOf } from "../../src/team/schedule/takers.ts";
import { restoreState, saveState } from "../../src/team/state.ts";
import { claimTask } from "../../src/team/tasks/start.ts";
import { updateTask } from "../../src/team/tasks/update.ts";
import { ScheduledTeam } from "./team.ts";

const writing = (...write_scopes) => ({ write_scopes });

test.each([
  ["age, among equals", { a: {}, b: {}, c: {} }, "a b c"],
  ["the longest path", { a: {}, b: {}, c: { depends_on: ["b"] }, d: { depends_on: ["c"] } }, "b c d a"],
  ["estimates", { a: {}, b: { depends_on: ["a"] }, c: { estimate: 30 } }, "c a b"],
  ["priority before path", { a: { estimate: 99 }, b: { priority: -1 }, c: { priority: 1 } }, "c a b"],
  ["a dependent's priority", { a: { estimate: 99 }, b: {}, c: { priority: 1, depends_on: ["b"] } }, "b c a"],
  ["the line of a shared file", { a: {}, b: writing("x.ts"), c: writing("x.ts") }, "b c a"],
  ["nearness", { a: writing("api/a.ts"), b: writing("web/b.ts"), c: writing("api/c.ts") }, "a c b"],
  ["one's own first", { a: { priority: 1 }, b: { assignee: "ann" } }, "b a"],
])("one member takes tasks by %s", (_, tasks, order) => {
  const team = new ScheduledTeam(["ann"]);
  team.post(tasks);
  const taken = Object.keys(tasks).map(() => {
    const id = team.claim("ann");
    team.complete(id);
    return id;
  });
  expect(taken.join(" ")).toBe(order);
});

test("a shared file holds a task back, a shared folder only puts it last, and naming it takes it anyway", () => {
  const team = new ScheduledTeam(["ann", "bob", "cy", "di"]);
  team.post({ a: writing("src/x.ts"), file: writing("src/x.ts"), folder: writing("src"), other: { estimate: 1 } });
  expect(["ann", "bob", "cy", "di"].map((name) => team.claim(name))).toEqual(["a", "other", "folder", undefined]);
  expect(whyHeldBack(team.state, team.state.board.get("file"))).toBe("a (ann) is changing src/x.ts");
  expect(team.write("di", (draft, me) => claimTask(draft, me, "file")).status).toBe("in_progress");
});

test("a task whose holder has stopped holds nothing back", () => {
  const team = new ScheduledTeam();
  team.spawn("ann");
  team.spawn("bob");
  team.post({ a: writing("x.ts") });
  team.beginTurn("ann");
  team.claim("ann");
  team.post({ b: writing("x.ts") });
  expect(team.wakes("bob")).toEqual([]);
  team.endTurn("ann", "I need a database");
  expect(team.wakes("bob")).toMatchObject([{ kind: "task-ready", task_id: "b" }]);
});

test("the forecast counts shared files, and says when a team would gain nothing", () => {
  const team = new ScheduledTeam();
  team.post({ a: { estimate: 5, ...writing("x.ts") }, b: { estimate: 5, ...writing("x.ts") } });
  expect(forecastText(forecast(team.state.board))).toMatch(/a, b \(10 min\).*one agent would do as well/);
  team.post({ c: { estimate: 9 }, d: { estimate: 9 }, e: { estimate: 2, depends_on: ["b"] } });
  expect(forecast(team.state.board)).toEqual({
    critical_path: ["b", "a"],
    minutes: 10,
    useful_workers: 3,
    best_speedup: 3,
  });
});

const NAMES = ["ann", "bob", "cy"];
const spec = fc.record(
  {
    priority: fc.integer({ min: -1, max: 1 }),
    estimate: fc.integer({ min: 1, max: 30 }),
    write_scopes: fc.subarray(["src", "src/x.ts", "src/y.ts", "docs"], { maxLength: 2 }),
    assignee: fc.constantFrom(...NAMES),
  },
  { requiredKeys: ["write_scopes"] },
);
const move = fc.tuple(fc.constantFrom("post", "post", "claim", "claim", "complete", "edit", "cancel"), fc.nat(), spec);

test("holding back never stalls a team, no file has two writers, and the queue chooses as a fresh one would", () => {
  const check = (moves) => {
    const team = new ScheduledTeam(NAMES);
    const step = (kind, n, fields, id = "") => {
      const pick = (items) => items[n % items.length];
      const [open, active] = [pick(team.state.board.all()), pick(team.state.board.active())];
      const update = (change) =>
        team.write("lead", (draft, me) => updateTask(draft, me, { task_id: open.id, ...change }));
      if (kind === "post") team.post({ [id]: { ...fields, depends_on: open && n % 3 === 0 ? [open.id] : [] } });
      if (kind === "claim") team.claim(pick(NAMES));
      if (kind === "complete" && active) team.complete(active.id);
      if (kind === "edit" && open) update({ priority: n % 2, estimate: fields.estimate });
      if (kind === "cancel" && open) update({ action: "cancel" });

      const { state } = team;
      const choices = (each) => NAMES.map((name) => nextTask(each, takerOf(each, each.members.get(name)))?.id);
      expect(choices(state)).toEqual(choices(restoreState(saveState(state))));
      if (state.board.size > 0 && state.board.active().length === 0) expect(choices(state).some(Boolean)).toBe(true);
      const files = state.board
        .active()
        .flatMap(({ write_scopes }) => write_scopes.filter((path) => path.endsWith(".ts")));
      expect(new Set(files).size).toBe(files.length);
    };
    for (const [index, [kind, n, fields]] of moves.entries()) step(kind, n, fields, `t${index}`);
    for (let round = 0; round < moves.length; round++) {
      for (const n of NAMES.keys()) step("claim", n);
      step("complete", 0);
      if (team.state.board.size === 0) break;
    }
    expect(team.state.board.size).toBe(0);
  };
  fc.assert(fc.property(fc.array(move, { minLength: 20, maxLength: 50 }), check), { seed: 14, numRuns: 40 });
});

test("no ready task starves, though more urgent ones keep arriving and keep its files busy", () => {
  const check = (victim, stream) => {
    const team = new ScheduledTeam(NAMES);
    team.post({ victim: { ...victim, priority: -5, write_scopes: ["src/x.ts", "src/y.ts"] } });
    let claims = 0;
    for (let round = 0; team.state.board.get("victim").status === "pending"; round++) {
      const name = NAMES[round % NAMES.length];
      const write_scopes = [["src/x.ts"], ["src/y.ts"], []][round % NAMES.length];
      team.post({ [`t${round}`]: { ...stream[round % stream.length], write_scopes, assignee: name, priority: 5 } });
      for (const { id } of team.state.board.activeOf(name)) team.complete(id);
      if (team.claim(name)) claims++;
      expect(round).toBeLessThan(140);
    }
    expect(claims).toBeGreaterThan(64);
  };
  fc.assert(fc.property(spec, fc.array(spec, { minLength: 1 }), check), { seed: 14, numRuns: 8 });
});
