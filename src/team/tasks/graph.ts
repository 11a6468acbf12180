import { Refusal } from "../refusal.ts";

/**
 * The tasks reachable from `roots`, each after its prerequisites. A cycle is refused with its path.
 * It keeps its own stack, because a chain can be deeper than the call stack.
 */
export function prerequisitesFirst(
  roots: Iterable<string>,
  prerequisitesOf: (id: string) => readonly string[],
  placeOf: (id: string) => PropertyKey[] = () => [],
): Set<string> {
  const ordered = new Set<string>();
  const onPath = new Set<string>();
  const stack: { id: string; rest: Iterator<string, undefined> }[] = [];
  const enter = (id: string): void => {
    if (ordered.has(id)) return;
    if (onPath.has(id)) throw cycle([...onPath], id).within(placeOf(id));
    onPath.add(id);
    stack.push({ id, rest: prerequisitesOf(id).values() });
  };
  for (const root of roots) {
    enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.rest.next();
      if (next.done) {
        stack.pop();
        onPath.delete(top.id);
        ordered.add(top.id);
      } else {
        enter(next.value);
      }
    }
  }
  return ordered;
}

function cycle(path: string[], id: string): Refusal {
  const loop = [...path.slice(path.indexOf(id)), id];
  const shown = loop.length > 40 ? [...loop.slice(0, 20), `(${loop.length - 40} more)`, ...loop.slice(-20)] : loop;
  return new Refusal(
    "TASK_DEPENDENCY_CYCLE",
    `These tasks would wait for each other: ${shown.join(" -> ")}.`,
    "Remove one of those dependencies.",
  );
}
