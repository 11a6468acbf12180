import * as z from "zod";
import { jobEvents } from "./job/events.ts";
import { landingEvents } from "./landing/events.ts";
import { mailEvents } from "./mail/events.ts";
import { repairEvents } from "./repair-events.ts";
import { reportEvents } from "./report/events.ts";
import { requestEvents } from "./requests/events.ts";
import { rosterEvents } from "./roster/events.ts";
import { runEvents } from "./runs/events.ts";
import { scheduleEvents } from "./schedule/events.ts";
import { stallEvents } from "./stalls/events.ts";
import { taskEvents } from "./tasks/events.ts";
import { workflowEvents } from "./workflows/events.ts";
import { workspaceEvents } from "./workspace/events.ts";
// These schemas are the stored format. Only `import` loads them; everything else takes just their types.

export const eventBody = z.discriminatedUnion("type", [
  ...rosterEvents,
  ...mailEvents,
  ...taskEvents,
  ...requestEvents,
  ...runEvents,
  ...scheduleEvents,
  ...stallEvents,
  ...landingEvents,
  ...workspaceEvents,
  ...workflowEvents,
  ...jobEvents,
  ...repairEvents,
  ...reportEvents,
]);

export const eventStamp = z.object({ seq: z.int().positive(), time: z.iso.datetime(), actor: z.string() });

export type EventBody = z.output<typeof eventBody>;
export type EventStamp = z.output<typeof eventStamp>;
export type TeamEvent = EventStamp & EventBody;
export type EventOf<Type extends EventBody["type"]> = Extract<TeamEvent, { type: Type }>;
