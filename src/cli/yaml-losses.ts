import { type Document, isAlias, isMap, isNode, isPair, isScalar, type Node, type Scalar, visit } from "yaml";
import { quote } from "../team/text.ts";

// YAML reads some characters in unquoted text as syntax, and drops them silently. These find such places.

export interface Problem {
  offset: number | undefined;
  cause: string;
  nextStep: string;
}

type Loss = [cause: string, nextStep: string] | undefined;

export const QUOTE_IT = "Put the value in quotes.";
const PROSE_FIELD = /^(title|content|prompt|description)$/;
const COMMAND_FIELD = /command$/;
/** Escapes for characters that nobody means, as in a regular expression, or a Windows path's first backslash. */
const STRAY_ESCAPE = /^"[A-Za-z]:\\[^\\]|(?<!\\)(\\\\)*\\[0abefvNLP_]/;

const columnOf = (source: string, offset: number): number => offset - source.lastIndexOf("\n", offset - 1) - 1;

/** A real comment is set off by two spaces, follows a single word that is no prose, or has a line of its own. */
function lossToComment(value: Scalar, key: Scalar | undefined, source: string): Loss {
  const [start, end] = value.range ?? [0, 0];
  const isProse = PROSE_FIELD.test(String(key?.value));
  const isText = isProse || /\s/.test(source.slice(start, end));
  const afterKey = key?.range?.[1] ?? start;
  const [, leading] = /^: #(.)/.exec(source.slice(afterKey, afterKey + 4)) ?? [];
  const [, gap = "", next = ""] = /^(\s+)#(.?)/.exec(source.slice(end, end + 200)) ?? [];
  const isGlued = /\S/.test(next);
  const isLost = gap.includes("\n")
    ? isText && isGlued && key && columnOf(source, end + gap.length) > columnOf(source, key.range?.[0] ?? 0)
    : gap !== "" && ((isText && (isGlued || gap === " ")) || /\d/.test(next));
  if (!isLost && !(leading && (isProse || leading !== " "))) return undefined;
  return ['YAML takes the text from " #" on for a comment', `${QUOTE_IT} Write a real comment as "  # …".`];
}

function lossToFolding(value: Scalar, key: Scalar | undefined, source: string): Loss {
  const written = source.slice(value.range?.[0], value.range?.[1]);
  if (!(COMMAND_FIELD.test(String(key?.value)) ? /\n/ : /\n *[-*] /).test(written)) return undefined;
  return ["YAML joins these lines into one", 'Check the indentation, or put "|" after the colon to keep the lines.'];
}

function lossInScalar(value: Scalar, key: Scalar | undefined, source: string): Loss {
  if (value.tag && value.tag !== "tag:yaml.org,2002:str") return ["YAML takes a leading ! for a tag", QUOTE_IT];
  if (value.type === "PLAIN") return lossToComment(value, key, source) ?? lossToFolding(value, key, source);
  if (value.type === "QUOTE_DOUBLE" && STRAY_ESCAPE.test(source.slice(value.range?.[0], value.range?.[1]))) {
    return ["In double quotes, YAML takes a backslash for an escape", "Double each backslash, or use single quotes."];
  }
  return undefined;
}

/** Text that would be lost, or refused without its line. The parser's own search for repeated keys takes quadratic time. */
export function lossIn(document: Document, source: string): Problem | undefined {
  const problems: Problem[] = [];
  const anchors = new Set<string>();
  const unusedOnText = new Map<string, Node>();
  const report = ({ range }: Node, cause: string, nextStep: string): void => {
    problems.push({ offset: range?.[0], cause, nextStep });
  };
  visit(document, (role, node, path) => {
    if (isNode(node) && node.anchor) anchors.add(node.anchor);
    if (isScalar(node)) {
      if (node.anchor) unusedOnText.set(node.anchor, node);
      const parent = path.at(-1);
      const key = role === "value" && isPair(parent) && isScalar(parent.key) ? parent.key : undefined;
      const loss = lossInScalar(node, key, source);
      if (loss) report(node, ...loss);
    }
    if (isAlias(node)) {
      unusedOnText.delete(node.source);
      if (!anchors.has(node.source)) report(node, "YAML takes a leading * for an alias", QUOTE_IT);
    }
    const seen = new Set<unknown>();
    for (const key of isMap(node) ? node.items.map((item) => item.key).filter(isScalar) : []) {
      if (seen.has(key.value)) report(key, `${quote(String(key.value))} appears twice`, "Keep one.");
      seen.add(key.value);
    }
  });
  for (const node of unusedOnText.values()) report(node, "YAML takes a leading & for an anchor", QUOTE_IT);
  return problems[0];
}
