import { expect, test } from "vitest";
import { callTool, gate, say, shell } from "../support/steps.ts";
import { createMachine } from "./machine.ts";
import { openTerminal } from "./terminal.ts";

const UNASKED = {
  claude: ["-p", "Go", "--allowedTools", "Bash"],
  codex: ["exec", "--sandbox", "danger-full-access", "Go"],
  gemini: ["--yolo", "-p", "Go"],
};

/** What a terminal has in an editor with Claude Code's extension. */
const EDITOR = { TERM_PROGRAM: "vscode", CLAUDECODE: "1" };

test("each real CLI's shell acts as the seat of its own server", async () => {
  const { sandbox, run, crewline, json } = await createMachine();
  const vendors = ["claude", "codex", "gemini"] as const;
  await crewline("install", ...vendors);
  const open = [];
  for (const vendor of vendors) {
    const staying = gate(say("Done"));
    sandbox.model.script({ vendor }, callTool("list_members"), shell(`crewline send user "I am ${vendor}"`), staying);
    open.push({ staying, ended: run(vendor, UNASKED[vendor], EDITOR) });
    await staying.reached;
  }
  expect((await json("inbox")).messages).toMatchObject([
    { from: "lead", content: "I am claude" },
    { from: "codex", content: "I am codex" },
    { from: "gemini", content: "I am gemini" },
  ]);
  for (const { staying } of open) staying.release();
  await Promise.all(open.map(({ ended }) => ended));
});

test("Claude Code in auto mode asks the person before an approval, and shows what for", async () => {
  const { sandbox, run, crewline, json } = await createMachine();
  await crewline("install", "claude");
  const planner = { CREWLINE_TEAM_JOIN: await crewline("invite", "planner", "--plan-first") };
  await crewline("task", "create", "Migrate", "--id", "migrate");
  await run("crewline", ["task", "plan", "migrate", "Drop the table"], planner);
  const { requests } = await json("status");
  const approval = { request_id: requests[0].id, approved: true, asks: "planner: Drop the table" };
  sandbox.model.script({ vendor: "claude" }, callTool("approve", approval), say("Done"));

  const terminal = openTerminal(sandbox, ["claude", "--permission-mode", "auto", "Go"]);
  await terminal.shows("Do you want to proceed?");
  await terminal.shows("planner: Drop the table");
  expect((await json("status")).requests).toEqual(requests);
});
