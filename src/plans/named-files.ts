import { LIMITS } from "../team/limits.ts";
import { unique } from "../team/text.ts";

const WORD = /[\w@.~$#:*/\\()[\]{}<>+\p{Script=Latin}-]+/gu;
const PATH = /^(?!.*(?:^|\/)\.\.?(?:\/|$))[\p{L}\w.][\p{L}\w@.$()[\]+-]*(?:\/[\p{L}\w@.$()[\]+-]+)*\/?$/u;
const HOST = /^[\w.-]+\.(com|org|net|io|dev)\//;
const FILE_NAME =
  /^(\.(?!js$|md$)[a-z]*(ignore|rc|env|config)(\.\w+)?|Makefile|Dockerfile|[\w.-]+\.([cm]?[jt]sx?|jsonc?|ya?ml|toml|md|html|s?css|py|rs|go|mod|rb|java|kt|swift|cs|cpp|[ch]|php|sh|sql|txt|ini|cfg|xml|vue|svelte))$/;
/** After these words, a file is to be read and not changed. */
const READING = /^(per|from|see|following|like|using)$/i;
/** After these, a name such as Next.js is a file and not a library. */
const PLACING = /^(in|to|create|update|edit)$/i;

/** A word without the punctuation around it. Brackets that pair up belong to paths such as `app/(shop)/[id]`. */
function bare(word: string): string {
  const trimmed = word.replace(/^\*+|(?<![/.])\*+$/g, "").replace(/(:\d+)?[.:]?\)?[.:]?$/, "");
  const isWrapped = trimmed.startsWith("(") && !trimmed.includes(")");
  // `src/*.ts` and `src/{a,b}.ts` name the folder.
  return (isWrapped ? trimmed.slice(1) : trimmed)
    .replaceAll("\\", "/")
    .replace(/^\.\//, "")
    .replace(/(?<=\/)[^/]*[*{<].*$/, "");
}

/** The files and folders that a task's text names. It errs towards too few, since real edits are counted later. */
export function namedFiles(...texts: (string | undefined)[]): string[] {
  const prose = texts.join("\n").replace(/```[\s\S]*?```/g, "");
  const files: string[] = [];
  let before = "";
  for (const { 0: word, index } of prose.matchAll(WORD)) {
    const path = word.length <= LIMITS.path && /[./\\]|file/.test(word) ? bare(word) : "";
    const isFile = path.includes("/")
      ? /\/$|\/[^/]*\.[a-z]\w*$/.test(path) && !HOST.test(path)
      : FILE_NAME.test(path) && (!/^\w+\.js$/.test(path) || prose[index - 1] === "`" || PLACING.test(before));
    if (isFile && PATH.test(path) && !READING.test(before)) files.push(path.replace(/\/$/, ""));
    before = word;
  }
  // A bare name is taken to mean the file whose whole path the text also gives.
  const names = new Set(files.flatMap((path) => /\/([^/]+)$/.exec(path)?.[1] ?? []));
  return unique(files.filter((path) => !names.has(path))).slice(0, LIMITS.writeScopes);
}
