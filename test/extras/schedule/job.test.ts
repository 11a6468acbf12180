import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { createMachine } from "../setup/machine.ts";
import { openTerminal } from "../setup/terminal.ts";
import { callTool, say, using, writeFile } from "../support/steps.ts";

const tasks = Array.from({ length: 12 }, (_, n) => ({
  task_id: `part${n}`,
  title: `Write part${n}.txt`,
  write_scopes: [`part${n}.txt`],
  depends_on: n < 8 ? [] : [`part${n - 8}`],
}));

/** A worker that knows only what its request shows. Its first task leaves it with a large context. */
function worker() {
  const begun: string[] = [];
  let isWritten = false;
  function decide(given: string | undefined) {
    if (given) return writeFile(`${given}.txt`, `${given}\n`);
    return isWritten ? callTool("claim_task", { status: "completed", note: `Wrote ${begun.at(-1)}` }) : say("Done");
  }
  return ({ news }) => {
    const given = /^(part\d+) (?:".*" is now yours|\[in_progress)/m.exec(news)?.[1];
    const reply = decide(given);
    isWritten = given !== undefined;
    if (given) begun.push(given);
    return begun.length === 1 ? using({ input: 30_000 }, reply) : reply;
  };
}

test("a lead posts 12 tasks, ends its turn, and merges with its second request after that", async () => {
  const { sandbox, crewline, json } = await createMachine();
  onTestFinished(() => crewline("stop"));
  await crewline("install", "claude");
  const workers = { kinds: ["claude", "codex"], max: 2, max_context_tokens: 20_000 };
  await crewline("init", `--set=workers=${JSON.stringify(workers)}`, "--set=check_command=test -e README.md");
  const crew = ["claude-1", "codex-1"].map((member) =>
    Object.assign(sandbox.model.script({ member }), { otherwise: worker() }),
  );
  const lead = sandbox.model.script(
    { member: null },
    callTool("list_members"),
    callTool("create_task", { tasks }),
    say("Resting now"),
    callTool("wait_for_change", { timeout_s: 0 }),
    callTool("merge_work"),
    say("All merged"),
  );

  const terminal = openTerminal(sandbox, ["claude", "Lead"]);
  await lead.request("All tasks are finished");
  await terminal.shows("Do you want to proceed?");
  terminal.press("Enter");
  await terminal.shows("All merged");

  const [, roster, posted, rung, end, merged, ...rest] = lead.requests.map(({ news }) => news);
  expect(roster).toMatch(
    /test -e README.md\nWorkers: up to 2 of claude, codex.*\nCLIs installed: claude, codex, gemini\./,
  );
  expect(posted).toMatch(/Critical path: .*spawn nobody\. End your turn/s);
  expect(rung).toContain("mail is waiting");
  expect(end.match(/<team-/g)).toHaveLength(2);
  expect(end).toMatch(/kind="digest".*All tasks are finished.*merge_work/s);
  expect([merged, ...rest]).toEqual([expect.not.stringContaining("TEAM_")]);
  expect(readdirSync(sandbox.project).filter((name) => name.startsWith("part"))).toHaveLength(12);
  expect(sandbox.git("rev-list", "--count", "HEAD")).toBe("13");

  for (const { requests } of crew) {
    // The first task, a request to hand it in and one to end the turn; then a conversation without it.
    expect(requests[2].news).toContain("End your turn");
    const first = /(part\d+) ".*" is now yours/.exec(requests[0].news)[0];
    expect(requests[3].news).toContain("is now yours");
    expect(requests[3].text.includes(first)).toBe(false);
  }
  await eventually(async () => expect((await json("members")).members.filter(({ pid }) => pid)).toEqual([]));
});
