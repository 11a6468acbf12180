import { stripVTControlCharacters } from "node:util";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Refusal } from "../team/refusal.ts";
import { listOf, quote } from "../team/text.ts";
import { FINISHED, GIVEN_UP, type Item } from "./plan.ts";

export interface Section {
  heading: string;
  depth: number;
  parent?: Section;
  /** Its paragraphs. */
  prose: string[];
}

/** A list item. */
export interface Entry {
  /** What is between its box's brackets, if it has one. */
  mark?: string;
  /** Its own first paragraph, on one line. */
  text: string;
  /** All that is indented below that. */
  rest: string;
  line: number;
  section: Section;
  /** The same for all items of one list. `label` is the paragraph before it. */
  list: { isNumbered: boolean; label: string };
  children: Entry[];
}

const FRONT_MATTER = /^---\n(?=[\w-]+:)[\s\S]*?\n---\n/;
const BOX = /^[*_]*\[\s*([xX]|[^\]\s\p{L}\p{N}]?)\uFE0F?\s*\](?![(:[]\S*[)/])\s*/u;
/** A box as word processors and quick fingers leave it: behind another bullet, or none, or with no space. */
const LOOSE_BOX = /^( *)(?:[-*+](?=[[☐☑☒])|[•◦▪‣·–—] *|(?=\[[ xX]\] |[☐☑☒]))(?=\[.?\]|[☐☑☒])/gm;
const STRAY_BOX = /^[ #|>]*(?:(?:[-*+]|\d+[.)]) +)?\[[ xX✓]?\] .*/m;
const MARKS: Record<string, Pick<Item, "isClosed" | "leftOut">> = {
  ...Object.fromEntries([..."xX✓✔✅"].map((mark) => [mark, FINISHED])),
  "": {},
  "/": {},
  "-": GIVEN_UP,
};

export function hasChecklist(source: string): boolean {
  return STRAY_BOX.test(tidy(source));
}

export function unclear(line: number, cause: string, nextStep: string): Refusal {
  return new Refusal("INVALID_ARGUMENT", cause, nextStep).within([line]);
}

/** Whether an item is still to be done. A box that means different things to different people is refused. */
export function stateOf({ mark = "", text, line }: Entry): Pick<Item, "isClosed" | "leftOut"> {
  const state = MARKS[mark];
  if (state) return !state.isClosed && /^~~.*~~$/.test(text) ? GIVEN_UP : state;
  throw unclear(line, `It is not clear whether [${mark}] means done.`, "Write [ ] or [x].");
}

/** A box that is reported as skipped. */
export function noTask({ line, text }: Entry, leftOut: string): Item {
  return { id: `line ${line}`, title: text, place: line, leftOut, parts: [], needs: [], files: [] };
}

export function everyEntry(entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) => [entry, ...everyEntry(entry.children)]);
}

/** A note on the open steps of finished tasks, which nobody will do. */
export function openBoxesInFinished(tasks: readonly Entry[], isTask = (_entry: Entry) => false): string[] {
  const steps = tasks.filter((task) => stateOf(task) === FINISHED).flatMap(({ children }) => children);
  const lines = steps.filter((step) => step.mark === "" && !isTask(step)).map(({ line }) => `line ${line}`);
  return lines.length > 0 ? [`Open, but skipped as steps of a finished item: ${listOf(lines)}.`] : [];
}

/** Turns the ways in which people type a box into Markdown's. Every line stays where it is. */
function tidy(source: string): string {
  return stripVTControlCharacters(source)
    .replace(FRONT_MATTER, (all) => all.replace(/[^\n]/g, ""))
    .replace(/[\u00a0\u202f\u3000]/g, " ")
    .replace(/^\t+/gm, (tabs) => "    ".repeat(tabs.length))
    .replace(/^( *[-*+])\t/gm, "$1 ")
    .replace(LOOSE_BOX, "$1- ")
    .replace(/(?<=^ *[-*+] +)[☐☑☒]\uFE0F?/gm, (box) => (box.startsWith("☐") ? "[ ]" : "[x]"));
}

/** The list items of a Markdown text, except those in code and comments. */
export function readEntries(text: string): Entry[] {
  const source = tidy(text);
  const lines = source.split("\n");
  let section: Section = { heading: "", depth: 0, prose: [] };
  let cursor = 0;

  // The parser keeps no positions. Its blocks come in order, so each is found by its first line.
  function lineOf(raw: string): number {
    const [first = ""] = raw.trim().split("\n", 1);
    const start = first.split("\t", 1)[0]?.trim() ?? "";
    for (let index = cursor; index < lines.length; index++) {
      if (!lines[index]?.includes(start)) continue;
      cursor = index + 1;
      break;
    }
    return cursor;
  }

  function refuseStrayBox(raw: string): void {
    const [stray] = STRAY_BOX.exec(raw) ?? [];
    if (!stray) return;
    const nextStep = 'Start it with "- [ ]", and indent it only as far as the item above it.';
    throw unclear(
      lineOf(stray),
      `${quote(stray.trim())} has a box, but Markdown does not take it for a list item.`,
      nextStep,
    );
  }

  function entryOf({ raw, tokens }: Tokens.ListItem, list: Entry["list"]): Entry {
    const line = lineOf(raw);
    const [first, ...others] = tokens as MarkedToken[];
    const isText = first?.type === "text" || first?.type === "paragraph" || first?.type === "heading";
    const own = isText ? first.text.trim() : "";
    refuseStrayBox(own.replace(/^.*/, ""));
    const box = BOX.exec(own);
    const below = isText ? others : tokens;
    const text = own.slice(box?.[0].length).replace(/\s+/g, " ");
    const rest = below.map((token) => token.raw).join("");
    return { mark: box?.[1], text, rest: rest.trim(), line, section, list, children: entriesIn(below, text) };
  }

  function entriesIn(tokens: readonly Token[], parent?: string): Entry[] {
    let label = parent ?? "";
    return (tokens as MarkedToken[]).flatMap((token) => {
      if (token.type === "blockquote") return entriesIn(token.tokens, parent);
      if (token.type === "list") {
        const list = { isNumbered: token.ordered, label };
        return token.items.map((item) => entryOf(item, list));
      }
      if (token.type === "space") return [];
      const isQuoted = token.type === "html" ? /^\s*<!--/.test(token.raw) : /^\s*(```|~~~)/.test(token.raw);
      if (!isQuoted) refuseStrayBox(token.raw);
      cursor = Math.min(lineOf(token.raw) + token.raw.trim().split("\n").length - 1, lines.length);
      if (parent !== undefined) return [];
      label = token.type === "paragraph" ? token.text : "";
      if (label) section.prose.push(label);
      if (token.type !== "heading") return [];
      while (section.parent && section.depth >= token.depth) section = section.parent;
      section = { heading: token.text, depth: token.depth, parent: section, prose: [] };
      return [];
    });
  }

  return entriesIn(new Lexer({ gfm: false }).blockTokens(source));
}

/** A section and those around it, outermost first. */
export function sectionsOf({ section }: Pick<Entry, "section">): Section[] {
  return section.parent ? [...sectionsOf({ section: section.parent }), section] : [];
}
