import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { toTheSecond } from "../team/mail/envelope.ts";
import { text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import { byteLength } from "../team/text.ts";
import * as files from "../team/workspace/rules.ts";
import type { FileVersion } from "../team/workspace/state.ts";
import { linesThatFit, textThatFits } from "./paging.ts";
import { type Call, defineTool } from "./tool.ts";

type Listed = FileVersion & { locked_by?: string };

export type WorkspaceResult =
  | ({ action: "read"; content: string; next_cursor?: number } & FileVersion)
  | ({ action: "write" } & FileVersion)
  | { action: "list" | "history"; files: Listed[]; next_cursor?: number }
  | { action: "lock"; path: string; seconds: number }
  | { action: "unlock"; path: string };

const input = z.strictObject({
  action: z.enum(["read", "write", "list", "history", "lock", "unlock"]),
  path: text(LIMITS.path).optional(),
  content: z.string().optional(),
  expected_version: z.int().min(0).optional(),
  cursor: z.int().min(0).optional(),
});

function fileLine({ path, version, bytes, author, time, locked_by }: Listed): string {
  const lock = locked_by ? `, locked by ${locked_by}` : "";
  return `${path} version ${version}, ${bytes} bytes, by ${author} at ${toTheSecond(time)}${lock}`;
}

async function run({ session, resultBytes }: Call, args: z.output<typeof input>): Promise<WorkspaceResult> {
  const { action, content, expected_version, cursor = 0 } = args;
  const path = files.normalisePath(args.path ?? "");
  if (action === "list") {
    const rest = (await session.read((view) => files.listFiles(view, path))).slice(cursor);
    const page = linesThatFit(rest, fileLine, resultBytes);
    return { action, files: page, next_cursor: page.length < rest.length ? cursor + page.length : undefined };
  }
  if (!path) throw new Refusal("INVALID_ARGUMENT", `path is required with ${action}.`, "Add it and try again.");
  switch (action) {
    case "read": {
      const file = await session.read((view) => files.readFile(view, path, expected_version));
      const page = textThatFits(file.content.slice(cursor), resultBytes - byteLength(path));
      const end = cursor + page.length;
      return { action, ...file, content: page, next_cursor: end < file.content.length ? end : undefined };
    }
    case "write":
      if (!content) throw new Refusal("INVALID_ARGUMENT", "content is missing or empty.", "Give the file's text.");
      return {
        action,
        ...(await session.write((draft, me) => files.writeFile(draft, me, path, content, expected_version))),
      };
    case "history": {
      const versions = await session.read((view) => files.fileHistory(view, path));
      return { action, files: linesThatFit(versions, fileLine, resultBytes) };
    }
    case "lock":
      return session.write((draft, me) => {
        files.lockFile(draft, me, path);
        return { action, path, seconds: draft.state.settings.lock_timeout_s };
      });
    case "unlock":
      await session.write((draft, me) => files.unlockFile(draft, me, path));
      return { action, path };
  }
}

function resultText(result: WorkspaceResult): string {
  switch (result.action) {
    case "read": {
      const { version, content, next_cursor } = result;
      const rest = next_cursor ? `\n[Cut. Read on with expected_version=${version}, cursor=${next_cursor}.]` : "";
      return `${fileLine(result)}\n${content}${rest}`;
    }
    case "write":
      return `Wrote ${result.path} version ${result.version}.`;
    case "lock":
      return `${result.path} is yours for ${result.seconds} s. Lock it again to renew.`;
    case "unlock":
      return `${result.path} is unlocked.`;
    default: {
      const rest = result.next_cursor ? `\nMore: list with cursor=${result.next_cursor}.` : "";
      return (result.files.map(fileLine).join("\n") || "No files.") + rest;
    }
  }
}

export const workspace = defineTool({
  name: "workspace",
  description:
    "Shared, versioned files for text too long for mail. expected_version: the one to read, or to replace (0: new).",
  input,
  scope: "member",
  effect: "adds",
  isOn: (settings) => settings.workspace,
  run,
  text: resultText,
});
