import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
} from "yaml";
import { messageOf, Refusal } from "../team/refusal.ts";
import { nameOf } from "./input.ts";
import { lossIn, type Problem, QUOTE_IT } from "./yaml-losses.ts";

/** Each use is checked as a copy, so this bounds how far a small file can grow. */
const MAX_ALIAS_USES = 100;

/** What people have usually done when the parser says this. */
const FIXES: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: `If a value holds ": ", put it in quotes. Otherwise check the indentation.`,
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BAD_DQ_ESCAPE: "Double each backslash, or use single quotes.",
  TAB_AS_INDENT: "Indent with spaces.",
  MULTIPLE_DOCS: "Keep one, and remove the --- line.",
};

/** Stray text that comes along when a file is pasted together. The parser's own message would not name it. */
const STRAYS: [pattern: RegExp, cause: string, nextStep: string][] = [
  [/^```/, "This is a Markdown code fence", "Remove the lines that start with ```."],
  [/^[ \t]*\/[/*]/, "YAML and JSON have no // comments", "Start a comment with #."],
  [/(^ *-?|\w:)\u00a0/, "This line has a no-break space", "Replace it with a plain space."],
];

function syntaxProblem({ errors, warnings }: Document, source: string): Problem | undefined {
  const [error] = [...errors, ...warnings];
  if (!error) return undefined;
  const [offset] = error.pos;
  const [line = ""] = source.slice(source.lastIndexOf("\n", offset) + 1).split("\n", 1);
  const stray = STRAYS.find(([pattern]) => pattern.test(line));
  if (stray) return { offset, cause: stray[1], nextStep: stray[2] };
  const cause = error.code === "MULTIPLE_DOCS" ? "A second document starts here" : error.message;
  return { offset, cause, nextStep: FIXES[error.code] ?? "Correct the YAML or JSON there." };
}

/** The parser keeps hundreds of bytes for each token. This is room for 10,000 tasks. */
const MAX_TOKENS = 1_000_000;

function hasTooManyTokens(source: string): boolean {
  if (source.length < MAX_TOKENS / 2) return false;
  let tokens = 0;
  for (const _ of new Lexer().lex(source)) if (++tokens > MAX_TOKENS) return true;
  return false;
}

/** A string, with its colon if it is a key, or else a number or a boolean. */
const JSON_SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|(true|false|-?\d[\d.eE+-]*)/g;

function countKeys(json: string): number {
  let keys = 0;
  for (const [, colon] of json.matchAll(JSON_SCALAR)) if (colon) keys++;
  return keys;
}

/** A fast path for valid JSON, with the same result as the YAML parser. Undefined for anything else. */
function readAsJson(source: string): unknown {
  try {
    JSON.parse(source);
    const data: unknown = JSON.parse(source.replace(JSON_SCALAR, (all, _colon, bare) => (bare ? `"${bare}"` : all)));
    const hasRepeatedKey = countKeys(JSON.stringify(data)) < countKeys(source);
    return hasRepeatedKey ? undefined : data;
  } catch {
    return undefined;
  }
}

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

/** The data, and a way to name the line of any value in it. */
function readAsYaml(path: string, source: string): { data: unknown; placeOf(at: readonly PropertyKey[]): string } {
  if (hasTooManyTokens(source)) {
    const cause = `${nameOf(path)} is over the limit of ${MAX_TOKENS} YAML tokens.`;
    throw new Refusal("INVALID_ARGUMENT", cause, "Split it into several files, or write it as valid JSON.");
  }
  const lineCounter = new LineCounter();
  const asText = { schema: "failsafe", customTags: ["null" as const], merge: true };
  const document = parseDocument(source, {
    ...asText,
    lineCounter,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "error",
  });
  const place = (offset = 0): string => `${nameOf(path)}, line ${Math.max(lineCounter.linePos(offset).line, 1)}`;
  const malformed = ({ offset, cause, nextStep }: Problem): Refusal =>
    new Refusal("INVALID_ARGUMENT", `${cause}.`, nextStep).at(place(offset));

  const problem = syntaxProblem(document, source) ?? lossIn(document, source);
  if (problem) throw malformed(problem);
  try {
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_USES }) ?? {};
    return { data, placeOf: (at) => place(offsetOf(document, at)) };
  } catch (error) {
    const cause = error instanceof ReferenceError ? `An anchor is used over ${MAX_ALIAS_USES} times` : messageOf(error);
    throw malformed({ offset: 0, cause, nextStep: "Write the values out in place of the aliases." });
  }
}

/**
 * Parses the text of a YAML or JSON file and hands its data to `use`. If that refuses a field, the refusal gains the line.
 * Every value is read as text and converted by its declared type, so the title `1.10` or `no` stays as typed.
 * A file that is a bare list is taken as the value of `listKey`.
 */
export async function withDocument<T>(
  path: string,
  source: string,
  use: (data: unknown) => T | Promise<T>,
  listKey?: string,
): Promise<T> {
  const data = readAsJson(source) ?? readAsYaml(path, source).data;
  const isBare = listKey !== undefined && Array.isArray(data);
  try {
    return await use(isBare ? { [listKey]: data } : data);
  } catch (error) {
    if (!(error instanceof Refusal) || !error.path) throw error;
    const at = error.path.slice(isBare ? 1 : 0);
    throw error.at(
      hasTooManyTokens(source) ? `${nameOf(path)}, at ${at.join(".")}` : readAsYaml(path, source).placeOf(at),
    );
  }
}
