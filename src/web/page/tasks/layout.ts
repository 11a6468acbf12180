import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { TaskStatus } from "../../../team/tasks/task.ts";
import type { Card } from "../../../tools/board/frame.ts";

export const NODE = { width: 184, height: 76 };

/** More than this can be neither read nor laid out at once. */
const MOST_NODES = 80;
const MOST_EDGES = 160;
const FIRST_STARTS = 16;

const BY_INTEREST: TaskStatus[] = ["in_review", "in_progress", "planning", "pending", "blocked"];

/** Each task's prerequisites, among the tasks to draw. */
export type Shape = [id: string, prerequisites: string[]][];

/** Every task's prerequisites and dependents. Tasks that have neither are left out. */
export function neighboursOf(cards: readonly Card[]): Map<string, string[]> {
  const neighbours = new Map<string, string[]>();
  const link = (from: string, to: string): unknown => neighbours.get(from)?.push(to) ?? neighbours.set(from, [to]);
  for (const { id, depends_on } of cards) {
    for (const prerequisite of depends_on) {
      link(id, prerequisite);
      link(prerequisite, id);
    }
  }
  return neighbours;
}

/** The tasks to start drawing from: work under way first, then what comes next, then what ended last. */
export function byInterest(cards: readonly Card[]): Card[] {
  const rank = ({ status }: Card): number => (BY_INTEREST.includes(status) ? BY_INTEREST.indexOf(status) : Infinity);
  const endedLater = (a: Card, b: Card): number =>
    rank(a) === Infinity ? b.updated_at.localeCompare(a.updated_at) : 0;
  return cards.toSorted((a, b) => rank(a) - rank(b) || endedLater(a, b) || a.created_seq - b.created_seq);
}

/** Grows outwards from the first few starts together and then from each other one, nearest tasks first, until the drawing is full. */
export function shapeAround(
  starts: string[],
  cards: ReadonlyMap<string, Card>,
  neighbours: Map<string, string[]>,
): Shape {
  const chosen = new Set<string>();
  let edges = 0;
  const seqOf = (id: string): number => cards.get(id)?.created_seq ?? 0;
  const isFull = (): boolean => chosen.size >= MOST_NODES || edges >= MOST_EDGES;
  for (const group of [starts.slice(0, FIRST_STARTS), ...starts.slice(FIRST_STARTS).map((id) => [id])]) {
    // A set's iterator also visits what is added on the way, which makes it the queue.
    const queue = new Set(group);
    for (const id of queue) {
      if (isFull()) break;
      if (chosen.has(id) || !cards.has(id)) continue;
      chosen.add(id);
      // Tasks made at about the same time go first, so that a crowd of prerequisites does not push out every dependent.
      const distance = (other: string): number => Math.abs(seqOf(other) - seqOf(id));
      for (const next of neighbours.get(id)?.toSorted((a, b) => distance(a) - distance(b)) ?? []) {
        if (chosen.has(next)) edges++;
        else queue.add(next);
      }
    }
  }
  // A fixed order keeps the drawing still while tasks only change their status.
  return [...chosen]
    .flatMap((id) => cards.get(id) ?? [])
    .sort((a, b) => a.created_seq - b.created_seq)
    .map(({ id, depends_on }) => [id, depends_on.filter((prerequisite) => chosen.has(prerequisite))]);
}

/** Leaves out each arrow that a longer path already implies. */
function withoutShortcuts(shape: Shape): Shape {
  const direct = new Map(shape);
  const indirect = (id: string): Set<string> => {
    const found = new Set(direct.get(id)?.flatMap((each) => direct.get(each) ?? []));
    for (const each of found) for (const earlier of direct.get(each) ?? []) found.add(earlier);
    return found;
  };
  return shape.map(([id, prerequisites]) => {
    const implied = indirect(id);
    return [id, prerequisites.filter((prerequisite) => !implied.has(prerequisite))];
  });
}

export interface Drawing {
  width: number;
  height: number;
  /** Top left corners. */
  nodes: (Point & { id: string })[];
  edges: { from: string; to: string; path: string }[];
}

/** A curve through the points that leaves and meets each of them level. */
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      if (!before) return `M${x} ${y}`;
      const middle = (before.x + x) / 2;
      return `C${middle} ${before.y} ${middle} ${y} ${x} ${y}`;
    })
    .join("");
}

export function draw(shape: Shape): Drawing {
  // dagre keeps nodes in plain objects, where an id such as "constructor" would already be taken.
  const key = (id: string): string => `#${id}`;
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 14,
    edgesep: 10,
    ranksep: 72,
    marginx: 16,
    marginy: 16,
  });
  const links = withoutShortcuts(shape).flatMap(([to, prerequisites]) => prerequisites.map((from) => ({ from, to })));
  for (const [id] of shape) graph.setNode(key(id), { ...NODE });
  for (const { from, to } of links) graph.setEdge(key(from), key(to), {});
  layout(graph);

  const side = (id: string, direction: -1 | 1): Point => {
    const { x, y } = graph.node(key(id));
    return { x: x + (direction * NODE.width) / 2, y };
  };
  const { width, height } = graph.graph();
  return {
    width,
    height,
    nodes: shape.map(([id]) => ({ id, x: side(id, -1).x, y: side(id, -1).y - NODE.height / 2 })),
    edges: links.map(({ from, to }) => {
      // Of dagre's points, every second one lies in a column that the edge crosses, in a gap between its nodes.
      const points: Point[] = graph.edge(key(from), key(to)).points.slice(1, -1);
      const gaps = points.filter((_point, index) => index % 2 === 1);
      const through = gaps.flatMap(({ x, y }) => [-1, 1].map((sign) => ({ x: x + (sign * NODE.width) / 2, y })));
      return { from, to, path: curve([side(from, 1), ...through, side(to, -1)]) };
    }),
  };
}
