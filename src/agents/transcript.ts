import { createReadStream, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";

/** One entry of a teammate's log: something that it said, ran, got back or was sent. */
export interface TranscriptEntry {
  time: string;
  /** Such as `says`, `runs`, `gets`, `mail` or `turn completed`. */
  label: string;
  text: string;
}

export interface Transcript {
  /** Oldest first. */
  entries: TranscriptEntry[];
  hasEarlier: boolean;
}

const ENTRY = /^(\d{4}-\S+Z) (turn \w+|could not start|\S+) ?(.*)$/s;

/** The last `bytes` of a file, and whether that leaves any out. A file that is missing is empty. */
async function tail(path: string, bytes: number): Promise<{ data: Buffer; isCut: boolean }> {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const start = Math.max(size - bytes, 0);
  const data = start < size ? await buffer(createReadStream(path, { start, end: size - 1 })) : Buffer.alloc(0);
  return { data, isCut: start > 0 };
}

/** The entries in the last `bytes` of the log at `path`, continuing into the older log at PATH.1 if need be. */
export async function readTranscript(path: string, bytes: number): Promise<Transcript> {
  const newer = await tail(path, bytes);
  const older = await tail(`${path}.1`, bytes - newer.data.length);
  const hasEarlier = newer.isCut || older.isCut;
  // An entry's further lines are indented. Where the log was cut, the first piece is the rest of an entry.
  const pieces = String(Buffer.concat([older.data, newer.data])).split(/\n(?! {4})/);
  const entries = pieces.slice(hasEarlier ? 1 : 0).flatMap((piece) => {
    const [, time, label, text = ""] = ENTRY.exec(piece) ?? [];
    return time && label ? { time, label, text: text.replaceAll("\n    ", "\n") } : [];
  });
  return { entries, hasEarlier };
}

const ENVELOPE = /<(team-inbound|team-event)\b([^<>]*)>\n([^<]*)\n<\/\1>/g;
const CHARACTERS: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** Mail as a person reads it. Each body is indented under its sender, so that it cannot pose as another message. */
export function withoutEnvelopes(text: string): string {
  return text.replace(ENVELOPE, (_envelope, _tag, attributes: string, body: string) => {
    const sender = / from="([^"]+)"/.exec(attributes)?.[1] ?? "Crewline";
    const content = body.replace(/&(amp|lt|gt);/g, (entity) => CHARACTERS[entity] ?? entity);
    return `From ${sender}:\n${content.replace(/^/gm, "  ")}`;
  });
}
