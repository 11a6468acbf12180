import * as z from "zod";
import { trouble, usage } from "../../team/runs/events.ts";
import type { AgentEvent, PermissionRequest } from "../drivers/driver.ts";
import type { Packet } from "./tunnel.ts";

// What the far end reports goes into the journal, and that host may be trusted less than this one.

const text = z.string();

export const agentEvent: z.ZodType<AgentEvent> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn_started") }),
  z.object({
    type: z.literal("turn_ended"),
    outcome: z.enum(["completed", "interrupted", "failed"]),
    isDurable: z.boolean(),
    text,
    trouble: trouble.optional(),
  }),
  z.object({ type: z.enum(["seen", "dropped"]), id: text }),
  z.object({ type: z.literal("output"), text }),
  z.object({ type: z.literal("tool_started"), title: text }),
  z.object({ type: z.literal("tool_ended"), title: text, result: text, failed: z.boolean() }),
  z.object({ type: z.literal("usage"), usage }),
  z.object({ type: z.literal("context"), tokens: z.number(), unreported: z.number().optional() }),
  z.object({ type: z.literal("stalled"), trouble }),
]);

export const permissionRequest: z.ZodType<PermissionRequest> = z.object({
  text,
  reason: text.optional(),
  unsandboxed: z.boolean().optional(),
  command: text.optional(),
  host: text.optional(),
  isForcedRemoval: z.boolean().optional(),
});
export const packet: z.ZodType<Packet> = z.object({
  id: z.int(),
  opens: z.boolean().optional(),
  data: text.optional(),
});
export const started = z.object({
  id: text.optional(),
  steers: z.boolean(),
  hasTools: z.boolean(),
  login: text.optional(),
  cwd: text,
});
export const exit = z.object({ code: z.int().nullable(), cause: text });
