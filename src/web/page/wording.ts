// Refusals, results and notices are written for models, which call tools. A person has buttons and labelled fields.

export const FIELD_TITLES: Record<string, string> = {
  title: "Title",
  content: "Description",
  assignee: "Assignee",
  depends_on: "Depends on",
  write_scopes: "Write scopes",
  reviewers: "Reviewers",
  feedback: "Feedback",
  note: "Note",
  plan: "Plan",
  name: "Name",
  model: "Model",
};

const TOOL =
  /\b((view|claim|create|update|verify)_task|submit_plan|send_message|list_members|wait_for_change|merge_work|spawn_teammate|set_member_model|approve\()/;
const FIELD = /^(?:tasks\[\d+\]\.)?([a-z_]+)(?:\[\d+\])?(?= (?:is|must|cannot) )/;
/** Up to a full stop or the end of the line. A full stop between quotes ends nothing. */
const SENTENCE = /(?:"(?:[^"\\]|\\.)*"|.)+?(?:[.?](?: |$)|$)/g;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

/** Lines in the middle of a notice that tell a model which tool to call. */
const INSTRUCTION = /^(Change nothing until|view_task\(|(Check that it|Hunt for|Weigh correctness) .* then call)/;

export function withoutCodes(text: string): string {
  return text.replace(/\bTEAM_[A-Z_]+: /g, "");
}

/** Crewline's own words, without the steps that name a tool. Later lines mostly quote someone, and those are kept. */
export function forPeople(text: string): string {
  const [first = "", ...rest] = text.split("\n");
  const said = (first.match(SENTENCE) ?? [])
    .filter((sentence) => !TOOL.test(sentence.replace(QUOTED, "")))
    .join("")
    .replace(FIELD, (whole, field: string) => FIELD_TITLES[field] ?? whole)
    .replace(/\b(?<=is )in_(progress|review)\b/g, "in $1")
    .replace("Have the person commit", "Commit")
    .replace("merge with --here", "run crewline merge --here")
    .replace(/^Sent msg-\d+/, "Sent");
  const isInstruction = (line: string, index: number): boolean =>
    TOOL.test(line) &&
    (INSTRUCTION.test(line) || (index === rest.length - 1 && /^(When|Then|Call|Answer)\b/.test(line)));
  return [said.trim() || first, ...rest.filter((line, index) => !isInstruction(line, index))].join("\n");
}
