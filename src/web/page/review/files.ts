import { diffWordsWithSpace, parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

/** Longer lines are data more often than code, and slow to compare word by word. */
const LONGEST_COMPARED = 240;

export interface Line {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  /** Its number before and after the change. */
  before?: number;
  after?: number;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
}

export interface ChangedFile {
  path: string;
  /** Such as "new" or "renamed from a.ts". */
  facts: string[];
  lines: Line[];
  added: number;
  removed: number;
}

/** Where some lines give way to as many others, each is taken to replace the one in its place. */
function pairUp(lines: Line[]): void {
  const kinds = lines.map(({ kind }) => kind[0]).join("");
  for (const { index, 1: removed = "", 2: added = "" } of kinds.matchAll(/(?<!r)(r+)(a+)/g)) {
    if (removed.length !== added.length) continue;
    for (const [offset, line] of lines.slice(index, index + removed.length).entries()) {
      line.partner = lines[index + removed.length + offset];
      if (line.partner) line.partner.partner = line;
    }
  }
}

function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk, index: number): Line[] {
  let [before, after] = [oldStart, newStart];
  const numbered = lines.map((line): Line => {
    const text = line.slice(1);
    if (line[0] === "+") return { kind: "added", text, after: after++ };
    if (line[0] === "-") return { kind: "removed", text, before: before++ };
    return line[0] === "\\" ? { kind: "note", text } : { kind: "same", text, before: before++, after: after++ };
  });
  pairUp(numbered);
  return index > 0 || oldStart > 1 ? [{ kind: "note", text: "⋯" }, ...numbered] : numbered;
}

function fileOf(patch: StructuredPatch): ChangedFile {
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode } = patch;
  const [from = "", to = ""] = [patch.oldFileName, patch.newFileName].map((name) => name?.replace(/^[ab]\//, ""));
  const lines = patch.hunks.flatMap(linesOf);
  const facts = [
    isCreate && "new",
    isDelete && "deleted",
    isRename && `renamed from ${from}`,
    isBinary && "binary",
    newMode === "120000"
      ? "symbolic link"
      : newMode === "100755"
        ? "executable"
        : oldMode && newMode && `mode ${newMode}`,
  ].filter((fact) => typeof fact === "string");
  const countOf = (kind: Line["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return { path: isDelete ? from : to, facts, lines, added: countOf("added"), removed: countOf("removed") };
}

/** Reads what `git diff` prints. */
export function filesOf(diff: string): ChangedFile[] {
  return parsePatch(diff)
    .filter(({ isGit }) => isGit)
    .map(fileOf);
}

/** The line's text in pieces, with those marked that its partner lacks. Undefined if that would not help a reader. */
export function wordsOf({ text, partner }: Line): { value: string; isChanged: boolean }[] | undefined {
  if (!partner || Math.max(text.length, partner.text.length) > LONGEST_COMPARED) return undefined;
  const pieces = diffWordsWithSpace(partner.text, text, { maxEditLength: 24 })?.filter(({ removed }) => !removed);
  return pieces?.map(({ value, added }) => ({ value, isChanged: added }));
}
