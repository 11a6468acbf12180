import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../../support/project.ts";
import { fail, hang, say, shell, writeFile } from "../support/steps.ts";
import { createSandbox } from "./support.ts";

const VENDORS = ["claude", "codex", "gemini"] as const;

const workflow = (body: string) =>
  `export default async ({ agent, conversation, parallel, pipeline, args }) => { ${body} };`;

test("a run that is killed half-way leaves no process, and its resume asks no model twice", async () => {
  const { sandbox, model, start, json, processes } = await createSandbox();
  const file = sandbox.write(
    "flow.ts",
    workflow(
      `return pipeline(["claude", "codex"], (cli) => agent("First job", { cli }), (said, cli) => agent("Second job, after " + said, { cli }));`,
    ),
  );
  const first = model.script({ containing: "First job" });
  first.otherwise = ({ vendor }) => say(`${vendor}'s answer`);
  const thinking = model.script({ containing: "after claude's answer" }, hang(), say("Thought"));
  const busy = model.script({ containing: "after codex's answer" }, shell("touch began; sleep 600"));

  const { child, done } = start("run", file);
  await thinking.request("Second job");
  await eventually(() => expect(existsSync(join(sandbox.project, "began"))).toBe(true));
  child.kill("SIGKILL");
  await done;
  await eventually(() => expect(processes()).toEqual([]));

  busy.otherwise = say("Slept");
  expect(await json("run", file, "--resume")).toEqual(["Thought", "Slept"]);
  expect([first, thinking, busy].map(({ requests }) => requests.length)).toEqual([2, 2, 2]);
});

test.for(VENDORS)("%s remembers a conversation between its prompts", async (vendor) => {
  const { sandbox, model, json } = await createSandbox();
  const body = `const talk = conversation({ cli: args[0] }); return [await talk.send("Think of a city"), await talk.send("Which was it?")];`;
  const script = model.script({ vendor }, say("Valparaíso"), say("That one"));
  expect(await json("run", sandbox.write("flow.ts", workflow(body)), vendor)).toEqual(["Valparaíso", "That one"]);
  expect(script.requests[1].text).toMatch(/Think of a city.*Valparaíso.*Which was it/s);
});

test("a worker's worktree is trusted as its project is", async () => {
  const { sandbox, model, json } = await createSandbox();
  sandbox.write("project/CLAUDE.md", "Indent with three spaces.\n");
  sandbox.git("add", ".");
  sandbox.git("commit", "--message=Add rules");
  const script = model.script({ vendor: "claude" });
  await json("run", sandbox.write("flow.ts", workflow(`return agent("Go", { isolation: "worktree" });`)));
  expect(script.requests[0].text).toContain("Indent with three spaces.");
});

test.for(VENDORS)("ask gets an answer that fits a schema from %s", async (vendor) => {
  const { sandbox, model, json } = await createSandbox();
  const schema = sandbox.write("schema.json", { type: "object", required: ["safe"] });
  model.script({ vendor }, say("{}"), say('Sure:\n```json\n{"safe": true}\n```'));
  expect(await json("ask", "--cli", vendor, "--schema", schema, "Is it safe?")).toEqual({ safe: true });
});

test.for(VENDORS)("a refused key fails %s's step with the cause", async (vendor) => {
  const { model, start } = await createSandbox();
  model.script({ vendor }).otherwise = fail(401, "authentication: bad key");
  const failed = await start("ask", "--cli", vendor, "Hello").done;
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/Step "Hello" failed: .*authentication/) });
});

test("the budget stops a run, counts across resumes, and keeps the answer that spent it", async () => {
  const { sandbox, model, start, json } = await createSandbox();
  const file = sandbox.write(
    "flow.ts",
    workflow(`for (const n of [1, 2, 3]) await agent("Job " + n).catch(() => {}); return "All";`),
  );
  const script = model.script({ vendor: "claude" });
  for (const flags of [[], ["--resume"]]) {
    const { code, stderr } = await start("run", file, "--budget", "200", ...flags).done;
    expect({ code, stderr }).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("has used 220 tokens; its budget is 200"),
    });
  }
  expect(await json("run", file, "--resume", "--budget", "1000")).toBe("All");
  expect(script.requests).toHaveLength(3);
});

test("the budget stops a worker that never ends its turn", async () => {
  const { model, start } = await createSandbox();
  model.script({ vendor: "codex" }).otherwise = shell("true");
  expect((await start("ask", "--cli", "codex", "--budget", "500", "Loop").done).stderr).toMatch("TEAM_BUDGET_SPENT");
});

test("a worker's permission request waits for an operator in a run, and is denied in ask", async () => {
  const { sandbox, model, start, json, request } = await createSandbox();
  const outside = join(sandbox.root, "outside.txt");
  model.script(
    { vendor: "claude" },
    writeFile(outside, "One\n"),
    say("Could not"),
    writeFile(outside, "Two\n"),
    say("Did"),
  );
  expect(await json("ask", "Write it")).toBe("Could not");
  expect(existsSync(outside)).toBe(false);

  const { done } = start("run", sandbox.write("flow.ts", workflow(`return agent("Write it");`)));
  const { id, kind, text } = await request();
  expect({ kind, text }).toEqual({ kind: "permission", text: expect.stringContaining(outside) });
  await json("approve", id);
  expect((await done).stdout).toBe('"Did"\n');
  expect(existsSync(outside)).toBe(true);
});
