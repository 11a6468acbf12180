import { createHash, randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import * as z from "zod";
import { parse, text } from "../team/parse.ts";
import { Refusal } from "../team/refusal.ts";
import type { Identity } from "../team/roster/lookup.ts";
import type { Member } from "../team/roster/state.ts";
import type { TeamJournal } from "./team-journal.ts";
import { JOIN_VARIABLE } from "./variables.ts";

const MAX_BYTES = 16_384;

const descriptorSchema = z.strictObject({
  version: z.literal(1),
  journal: text(4_096),
  team_name: text(64),
  member_name: text(64),
  scope: z.enum(["member", "operator"]),
  token: text(200),
});

/** The team-join descriptor: where the team is, and proof of who one is in it. */
export type Descriptor = z.output<typeof descriptorSchema>;

export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** A token says whose it is, so that a server that is shown nothing else knows where to check it. */
export function newToken(team: string, member: string): { token: string; hash: string } {
  const token = `crew_${randomBytes(24).toString("base64url")}.${member}.${team}`;
  return { token, hash: hashToken(token) };
}

/** The team and the member that a token names. Only the journal can say whether it is valid. */
export function claimOf(token: string): { team: string; member: string } | undefined {
  const [, member, team] = /^crew_[\w-]{32}\.([a-z0-9-]{1,64})\.([a-z0-9][a-z0-9._-]{0,63})$/.exec(token) ?? [];
  return member && team ? { team, member } : undefined;
}

export function descriptorFor(team: TeamJournal, member: Member, token: string): Descriptor {
  const { backend, name: team_name } = team;
  return { version: 1, journal: backend.address, team_name, member_name: member.name, scope: member.scope, token };
}

export function identityOf({ member_name: name, scope, token }: Descriptor): Identity {
  return { name, scope, tokenHash: hashToken(token) };
}

// The value may hold a token, so no refusal repeats any of it.
function malformed(cause: string): Refusal {
  const nextStep = "Set it to the output of `crewline invite NAME`, or to the path of a file that holds that.";
  return new Refusal("INVALID_CONFIG", `${JOIN_VARIABLE} ${cause}.`, nextStep);
}

function readDescriptorFile(path: string): string {
  try {
    const found = statSync(path);
    if (found.isFile() && found.size <= MAX_BYTES) return new TextDecoder().decode(readFileSync(path));
  } catch {
    throw malformed("is neither JSON nor the path of a readable file");
  }
  throw malformed(`does not name a file of at most ${MAX_BYTES} bytes`);
}

/** Reads a descriptor given as data, as JSON or as the path of a file. */
export function readDescriptor(value: string | Descriptor): Descriptor {
  let data: unknown = value;
  if (typeof value === "string") {
    const trimmed = value.trim();
    if (trimmed === "") throw malformed("is set but empty");
    const json = trimmed.startsWith("{") ? trimmed : readDescriptorFile(trimmed);
    try {
      data = JSON.parse(json);
    } catch {
      throw malformed("does not hold valid UTF-8 JSON");
    }
  }
  return parse(descriptorSchema, data, { code: "INVALID_CONFIG", noun: "field", source: JOIN_VARIABLE, secret: true });
}
