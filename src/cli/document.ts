import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { messageOf, Refusal } from "../team/refusal.ts";
import { nameOf, readText } from "./input.ts";

/** Where the value at `path` is written, or failing that the nearest one around it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((each) => isScalar(each.key) && each.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const written = pair?.key ?? node;
    if (!isNode(written)) break;
    offset = written.range?.[0];
  }
  return offset;
}

/**
 * Reads a YAML or JSON file and hands its data to `use`. If that refuses a field, the refusal gains the line.
 * Every value is read as text and converted by its declared type, so the title `1.10` or `no` stays as typed.
 * A file that is a bare list is taken as the value of `listKey`.
 */
export async function withDocument<T>(
  path: string,
  use: (data: unknown) => T | Promise<T>,
  listKey?: string,
): Promise<T> {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: "failsafe", customTags: ["null" as const], merge: true, prettyErrors: false };
  const document = parseDocument(await readText(path), options);
  const place = (offset = 0): string => `${nameOf(path)}, line ${Math.max(lineCounter.linePos(offset).line, 1)}`;
  const malformed = (cause: string, offset?: number): Refusal =>
    new Refusal("INVALID_ARGUMENT", `${place(offset)}: ${cause}.`, "Correct the YAML or JSON there.");

  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw malformed(problem.message, problem.pos[0]);
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (error) {
    throw malformed(messageOf(error));
  }
  const isBare = listKey !== undefined && Array.isArray(data);
  try {
    return await use(isBare ? { [listKey]: data } : data);
  } catch (error) {
    if (!(error instanceof Refusal) || !error.path) throw error;
    throw error.at(place(offsetOf(document, error.path.slice(isBare ? 1 : 0))));
  }
}
