import * as jsonc from "jsonc-parser";
import { type KeyPath, lineBreakOf, type Syntax, splice } from "./syntax.ts";

// The library's own `modify` reformats a value's neighbours and deletes their comments, so edits are cut from its tree.

function parse(text: string): unknown {
  const errors: jsonc.ParseError[] = [];
  jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) throw new Error(`line ${lineOf(text, error.offset)}: ${jsonc.printParseErrorCode(error.error)}`);
  const seen = new Set<string>();
  jsonc.visit(text, {
    // The CLIs take the last of two equal keys, and an edit would go to the first.
    onObjectProperty(key, offset, _length, _line, _column, path) {
      const place = JSON.stringify([...path(), key]);
      if (seen.has(place)) throw new Error(`line ${lineOf(text, offset)}: ${JSON.stringify(key)} appears twice`);
      seen.add(place);
    },
  });
  return jsonc.parse(text);
}

function lineOf(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function nodeAt(text: string, path: KeyPath): jsonc.Node | undefined {
  const root = jsonc.parseTree(text);
  return root && jsonc.findNodeAtLocation(root, [...path]);
}

function endOf(node: jsonc.Node): number {
  return node.offset + node.length;
}

function isHollow(text: string, container: jsonc.Node): boolean {
  return text.slice(container.offset + 1, endOf(container) - 1).trim() === "";
}

/** New entries go first, where no line of the user's needs a comma added. */
function put(text: string, path: KeyPath, value: unknown): string {
  const key = path.at(-1);
  const container = nodeAt(text, path.slice(0, -1));
  if (!container) throw new Error(`${path.join(".")} has no parent`);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const lineAt = (depth: number): string => lineBreakOf(text) + unit.repeat(depth);
  const written = JSON.stringify(value, null, unit).replaceAll("\n", lineAt(path.length));
  const old = typeof key === "string" ? nodeAt(text, path) : undefined;
  if (old) return splice(text, old.offset, endOf(old), written);
  const entry = lineAt(path.length) + (typeof key === "string" ? `${JSON.stringify(key)}: ` : "") + written;
  const start = container.offset + 1;
  if (isHollow(text, container)) return splice(text, start, endOf(container) - 1, entry + lineAt(path.length - 1));
  return splice(text, start, start, container.children?.length ? `${entry},` : entry);
}

function withoutCommaAt(text: string, position: number): string | undefined {
  const scanner = jsonc.createScanner(text, true);
  scanner.setPosition(position);
  scanner.scan();
  const at = scanner.getTokenOffset();
  return text[at] === "," ? splice(text, at, at + 1) : undefined;
}

function remove(text: string, path: KeyPath): string {
  const value = nodeAt(text, path);
  const entry = value?.parent?.type === "property" ? value.parent : value;
  const siblings = entry?.parent?.children;
  if (!entry || !siblings) return text;
  const before = text.slice(0, entry.offset).trimEnd();
  // After a line comment the line break must stay, unless the rest of the entry's line is empty too.
  const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(entry)));
  const followsBracket = before.length === (entry.parent?.offset ?? 0) + 1;
  const start = endsLine || followsBracket ? before.length : entry.offset;
  const cut = splice(text, start, endOf(entry));
  const previous = siblings[siblings.indexOf(entry) - 1];
  const result = withoutCommaAt(cut, start) ?? (previous && withoutCommaAt(cut, endOf(previous))) ?? cut;
  const container = nodeAt(result, path.slice(0, -1));
  return container && isHollow(result, container) ? splice(result, container.offset + 1, endOf(container) - 1) : result;
}

/** JSON, with the comments and trailing commas that people add. */
export const json: Syntax = { name: "JSON", blank: "{}\n", parse, put, remove };
