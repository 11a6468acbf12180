import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/project.ts";
import { createWorkflowProject } from "./support.ts";

/** Its workers are the ACP stand-in, which reports 100 tokens for each prompt. */
async function meteredProject() {
  const project = await createWorkflowProject();
  const variables = [`TRANSCRIPTS=${project.root}`, 'CREWLINE_TEAM_JOIN={"member_name":"worker"}'];
  const args = [...variables, "node", join(import.meta.dirname, "../teammates/acp-agent.mjs")];
  const claude = { driver: "acp", command: "env", args };
  await project.ok(["init", "--set", `clis=${JSON.stringify({ claude })}`]);
  return project;
}

test("crewline stop ends a run and its workers each time, and the run resumes", async () => {
  const project = await createWorkflowProject();
  project.workflow(`return [await agent("say one"), await agent("await go")];`);
  for (const [attempt, flags] of [[], ["--resume"]].entries()) {
    const run = project.run(["run", "flow.ts", ...flags]);
    await eventually(() => expect(project.prompts()).toHaveLength(attempt + 2));
    expect(await project.json(["stop"])).toMatchObject({ workflows: ["flow.ts"] });
    expect(project.liveWorkers()).toEqual([]);
    expect(await run).toMatchObject({ code: 1, stderr: expect.stringContaining("TEAM_INTERRUPTED") });
  }
  project.release("go");
  expect(await project.json(["run", "flow.ts", "--resume"])).toEqual(["one", "go"]);
});

test("all runs spend from the team's budget, which --budget cannot lift", async () => {
  const project = await meteredProject();
  expect((await project.run(["ask", "Hi", "--cli=openclaw", "--budget=9"])).stderr).toContain("would not bind it");
  await project.ok(["init", "--set", "team_budget_tokens=200"]);
  await project.ok(["ask", "!say one"]);
  project.workflow(`await agent("!say two"); await agent("!say three");`);
  const spent = { code: 1, stderr: expect.stringContaining("The team has reached team_budget_tokens") };
  expect(await project.run(["run", "flow.ts", "--budget", "0"])).toMatchObject(spent);
  expect(await project.run(["spawn", "alice", "--cli", "claude"])).toMatchObject(spent);
  expect((await project.log()).filter(({ type }) => type === "step.finished")).toHaveLength(2);
});

test("what a killed worker's sandbox left in the folder is removed", async () => {
  const project = await meteredProject();
  const placeholder = join(project.dir, ".bashrc");
  const asking = project.run(["ask", "!hang"]);
  const transcript = () => readFileSync(join(project.root, "worker.jsonl"), "utf8");
  await eventually(() => expect(transcript()).toContain("!hang"));
  writeFileSync(placeholder, "", { mode: 0o444 });
  process.kill(JSON.parse(transcript().split("\n")[0]).pid, "SIGKILL");
  expect((await asking).stderr).toContain("TEAM_STEP_FAILED");
  expect(existsSync(placeholder)).toBe(false);
});
