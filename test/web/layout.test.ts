import fc from "fast-check";
import { expect, test } from "vitest";
import { draw, NODE, neighboursOf, shapeAround } from "../../src/web/page/tasks/layout.ts";

function shapeOf(prerequisites: number[][], start: number) {
  const id = (n: number) => ["constructor", "__proto__"][n] ?? `task-${n}`;
  const cards = prerequisites.map((needs, n) => ({
    id: id(n),
    created_seq: n,
    depends_on: [...new Set(needs)].map(id),
  }));
  return shapeAround([id(start)], new Map(cards.map((card) => [card.id, card])), neighboursOf(cards));
}

test("any graph is drawn with prerequisites to the left and no task on top of another", () => {
  const graphs = fc
    .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 30, size: "max" })
    .map((lists) => lists.map((picks, n) => (n === 0 ? [] : picks.map((pick) => pick % n))));
  fc.assert(
    fc.property(graphs, (graph) => {
      const { nodes, edges } = draw(shapeOf(graph, 0));
      const x = (id: string) => nodes.find((node) => node.id === id).x;
      expect(edges.filter(({ from, to, path }) => x(from) + NODE.width >= x(to) || path.includes("NaN"))).toEqual([]);
      const covers = (a, b) => a !== b && Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height;
      expect(nodes.filter((a) => nodes.some((b) => covers(a, b)))).toEqual([]);
    }),
    { seed: 5, numRuns: 30 },
  );
});

test.each([1, 200])("of 2,560 tasks with %i prerequisites each, a bounded part around one is drawn", (each) => {
  const graph = Array.from({ length: 2_560 }, (_, n) => Array.from({ length: Math.min(n, each) }, (_, i) => n - 1 - i));
  const { nodes, edges } = draw(shapeOf(graph, 1_000));
  expect(nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(["task-999", "task-1000", "task-1001"]));
  expect(nodes.length).toBeLessThanOrEqual(80);
  // Each task follows the one before it, which implies all its other prerequisites.
  expect(edges).toHaveLength(nodes.length - 1);
});
