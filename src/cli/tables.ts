import type { Task } from "../team/tasks/task.ts";
import { listOf } from "../team/text.ts";
import type { MemberView } from "../tools/list-members.ts";
import { table } from "./table.ts";

export function taskTable(tasks: readonly Task[], width?: number): string {
  const rows = tasks.map((task) => [
    task.id,
    task.escalated ? "escalated" : task.status,
    task.assignee ?? "",
    listOf(task.depends_on, 3),
    task.title,
  ]);
  return rows.length > 0 ? table(["ID", "STATUS", "ASSIGNEE", "AFTER", "TITLE"], rows, width) : "No tasks.";
}

export function memberTable(members: readonly MemberView[], width?: number): string {
  const rows = members.map((member) => {
    const tokens = (member.input_tokens ?? 0) + (member.output_tokens ?? 0);
    return [
      member.name,
      member.human ? "person" : member.role,
      member.role === "user" ? "" : member.status,
      [member.cli, member.model].filter(Boolean).join(" "),
      listOf(member.tasks, 3),
      member.unread ? String(member.unread) : "",
      tokens ? String(tokens) : "",
      member.cost_usd ? `$${member.cost_usd.toFixed(2)}` : "",
      member.error ?? member.activity ?? member.description,
    ];
  });
  return table(["NAME", "ROLE", "STATUS", "CLI", "TASK", "UNREAD", "TOKENS", "COST", "NOTE"], rows, width);
}
