import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { messageOf, Refusal } from "../team/refusal.ts";

const MAX_INPUT_BYTES = 16 * 1024 * 1024;

export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** A file, or stdin for `-`, as UTF-8 text in chunks. */
async function* readChunks(path: string, maxBytes: number): AsyncGenerator<string> {
  const source: Readable = path === "-" ? process.stdin : createReadStream(path);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let bytes = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error(`it is over the limit of ${maxBytes} bytes`);
      yield decoder.decode(chunk, { stream: true });
    }
    yield decoder.decode();
  } catch (error) {
    if (error instanceof TypeError)
      throw new Refusal("INVALID_ARGUMENT", `${nameOf(path)} is not UTF-8 text.`, "Save it as UTF-8.");
    throw new Refusal("INVALID_ARGUMENT", `Cannot read ${nameOf(path)}: ${messageOf(error)}.`, "Check the file.");
  }
}

export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const chunk of readChunks(path, MAX_INPUT_BYTES)) text += chunk;
  return text;
}

/** An argument that is text, where `-` stands for stdin. Like `$(…)`, it drops the final line break. */
export async function textOrStdin<Text extends string | undefined>(argument: Text): Promise<Text | string> {
  return argument === "-" ? (await readText("-")).replace(/\r?\n$/, "") : argument;
}

/** Lines of a file of any length. A line may not pass the limit for one input. */
export async function* readLines(path: string, maxBytes: number): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of readChunks(path, maxBytes)) {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    if (open.length > MAX_INPUT_BYTES) {
      throw new Refusal(
        "INVALID_ARGUMENT",
        `${nameOf(path)} has a line of over ${MAX_INPUT_BYTES} bytes.`,
        "Check the file.",
      );
    }
    yield* lines;
  }
  if (open) yield open;
}
