import { parseDocument } from "yaml";
import type { Role } from "./vendor.ts";

const EDITING_TOOL = /\*|\b(Edit|Write|MultiEdit)\b/;

/** One field's value as text. Claude Code also takes a bare value that YAML would refuse or cut, at ": " or " #". */
function textOf(source: string): string {
  const document = parseDocument(`value:${source}`);
  const isBare = !/^\s*["'|>[-]/.test(source);
  return (isBare || document.errors.length > 0 ? source : String(document.toJS().value)).trim();
}

function plain(word: string): string {
  return word.toLowerCase().replace(/[_-]/g, "");
}

/** A subagent's file: fields between two lines of dashes, and then its instructions. */
export function parseRole(text: string): Role {
  const [, head, body = ""] = /^\s*---[ \t]*\n([\s\S]*?)^---[ \t]*$([\s\S]*)/m.exec(text) ?? [];
  if (head === undefined || !/^\s*---/.test(text)) throw new Error("it does not begin with fields between --- lines");
  // A field that is missed may be the one that makes the role read-only, so keys are read leniently.
  const margin = /^ *(?=\S)/m.exec(head)?.[0] ?? "";
  const fields = head.replace(new RegExp(`^${margin}`, "gm"), "").replace(/^["']?([\w-]+)["']?[^\S\n]*:/gm, "$1:");
  const entries = [...fields.matchAll(/^([\w-]+):(.*(?:\n(?![\w-]+:|#).*)*)/gm)];
  const field = (name: string): string => textOf(entries.find(([, key = ""]) => plain(key) === plain(name))?.[2] ?? "");
  const words = (name: string): string =>
    field(name)
      .replace(/(^|\s)#.*/g, "")
      .trim();
  const [model, tools, denied] = [words("model"), words("tools"), words("disallowedTools")];
  const mayEdit = (!tools || EDITING_TOOL.test(tools)) && !(/\bEdit\b/.test(denied) && /\bWrite\b/.test(denied));
  return {
    name: words("name"),
    description: field("description"),
    instructions: body.trim(),
    model: model === "inherit" ? "" : model,
    effort: words("effort"),
    isReadOnly: !mayEdit || plain(words("permissionMode")) === "plan",
  };
}
