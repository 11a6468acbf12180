import { isNode, LineCounter, parseDocument } from "yaml";
import { InvalidInput } from "../team/parse.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { nameOf, readText } from "./input.ts";

/**
 * Reads a YAML or JSON file and hands its data to `use`. If that refuses a field, the refusal gains the line.
 * Every value is read as text and converted by its declared type, so the title `1.10` or `no` stays as typed.
 */
export async function withDocument<T>(path: string, use: (data: unknown) => T | Promise<T>): Promise<T> {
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
    data = document.toJS();
  } catch (error) {
    throw malformed(messageOf(error));
  }
  try {
    return await use(data);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    const nodes = error.path.map((_, cut) => document.getIn(error.path.slice(0, error.path.length - cut), true));
    throw error.at(place(nodes.find(isNode)?.range?.[0]));
  }
}
