import * as z from "zod";

const member = z.string().regex(/^[a-z][a-z0-9-]*$/);

export const rosterEvents = [
  z.strictObject({ type: z.literal("team.configured"), settings: z.record(z.string(), z.json()) }),
  z.strictObject({
    type: z.literal("member.joined"),
    member,
    scope: z.enum(["member", "operator"]),
    human: z.boolean(),
    plan_first: z.boolean(),
    description: z.string(),
  }),
  /** Replaces the member's token. */
  z.strictObject({ type: z.literal("member.granted"), member, token_hash: z.string() }),
  z.strictObject({ type: z.literal("member.revoked"), member }),
  /** An MCP client, or a coding CLI's shell, took this member's place. `session` tells two of one kind apart. */
  z.strictObject({
    type: z.literal("member.seated"),
    member,
    client: z.string(),
    session: z.string(),
    by_shell: z.literal(true).optional(),
  }),
  z.strictObject({ type: z.literal("member.left"), member }),
] as const;
