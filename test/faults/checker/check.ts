import type { History } from "../harness/history.ts";
import { checkAnswers, checkMail } from "./mail.ts";
import { checkTasks } from "./tasks.ts";
import { checkWrites } from "./writes.ts";

/** Every way in which a history breaks a promise. The checker runs none of Crewline's code. */
export function check(history: History): string[] {
  return [...checkWrites(history), ...checkTasks(history), ...checkMail(history), ...checkAnswers(history)];
}
