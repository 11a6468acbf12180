import * as patcher from "@decimalturn/toml-patch";
import { isRecord } from "../../team/parse.ts";
import { messageOf } from "../../team/refusal.ts";
import { type KeyPath, lineBreakOf, type Syntax, valueAt } from "./syntax.ts";

function parse(text: string): unknown {
  try {
    return patcher.parse(text);
  } catch (error) {
    if (!isRecord(error) || typeof error.line !== "number") throw error;
    const source = text.split("\n")[error.line - 1] ?? "";
    const cause = messageOf(error).split("\n").at(-1) ?? "";
    const censored = cause.replace(/[^\s"':,]{4,}/g, (word) => (source.includes(word) ? "…" : word));
    throw new Error(`line ${error.line}, column ${Number(error.column) + 1}: ${censored}`);
  }
}

function patch(text: string, path: KeyPath, value: unknown): string {
  const data = parse(text);
  const parent = valueAt(data, path.slice(0, -1));
  const key = path.at(-1) ?? "";
  if (Array.isArray(parent) && value === undefined) parent.splice(Number(key), 1);
  else if (Array.isArray(parent)) parent.splice(Number(key), 0, value);
  else if (isRecord(parent) && value === undefined) delete parent[key];
  else if (isRecord(parent)) parent[key] = value;
  return patcher.patch(text, data);
}

/** A server's table as people write it: under its own header, at the end of the file. */
function appendTable(text: string, path: KeyPath, table: Record<string, unknown>): string {
  const [only, ...others] = Object.entries(table);
  if (only && others.length === 0 && isRecord(only[1])) return appendTable(text, [...path, only[0]], only[1]);
  const name = path.join(".");
  const body = patcher.stringify(table, { bracketSpacing: true }).replace(/^\[/gm, `[${name}.`);
  const block = `${text === "" ? "" : "\n"}[${name}]\n${body}`;
  // The file ends as it did, with or without a line break, so that removing the table restores it exactly.
  const ended = text === "" || text.endsWith("\n") ? block : `\n${block.trimEnd()}`;
  return text + ended.replaceAll("\n", lineBreakOf(text));
}

function put(text: string, path: KeyPath, value: unknown): string {
  if (path.length > 2 || !isRecord(value)) return patch(text, path, value);
  try {
    const appended = appendTable(text, path, value);
    parse(appended);
    return appended;
  } catch {
    // An inline table cannot be extended by a header.
    return patch(text, path, value);
  }
}

/** The library counts the comments above the next header as part of a table, so tables are cut out by line here. */
function withoutTables(text: string, path: KeyPath): string {
  const lines = text.split(/(?<=\n)/);
  for (const block of patcher.parseDocument(text).cst.toReversed()) {
    if (block.type !== "Table" || !path.every((key, index) => block.key.item.value[index] === key)) continue;
    const last = block.items.findLast((item) => item.type === "KeyValue") ?? block.key;
    const header = block.loc.start.line - 1;
    const first = lines[header - 1]?.trim() === "" ? header - 1 : header;
    lines.splice(first, last.loc.end.line - first);
  }
  return text.endsWith("\n") ? lines.join("") : lines.join("").replace(/\r?\n$/, "");
}

function remove(text: string, path: KeyPath): string {
  const cut = withoutTables(text, path);
  return valueAt(parse(cut), path) === undefined ? cut : patch(cut, path, undefined);
}

export const toml: Syntax = { name: "TOML", blank: "", parse, put, remove };
