import * as z from "zod";

const seconds = z.number().min(0.1).max(604_800);

export const stallSettings = {
  nudge_after_s: seconds.describe("Idle time before a nudge about a held task or unclaimed work"),
  review_reminder_s: seconds.describe("Time between reminders to a silent reviewer"),
  review_timeout_s: seconds.describe("Time before an undecided review escalates"),
  absence_timeout_s: seconds.describe("Time that a task's holder may be disconnected before the lead is told"),
  detect_loops: z.boolean().describe("Warn of ping-pong, repeated calls and bursts of errors"),
};
