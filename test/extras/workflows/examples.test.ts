import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, ROOT } from "../../support/project.ts";
import { say, shell, writeFile } from "../support/steps.ts";
import { createSandbox } from "./support.ts";

const sayJson = (value: object) => say(JSON.stringify(value));

test("the review example keeps the findings that the other vendor confirms", async () => {
  const { sandbox, model, json, processes } = await createSandbox();
  sandbox.write("project/sum.js", "export const sum = (a, b) => a - b;\n");
  sandbox.write("project/README.md", "# A better project\n");
  sandbox.git("add", ".");
  const review = "Review this change to sum.js";
  model.script(
    { vendor: "claude", containing: review },
    say("It subtracts!"),
    sayJson({ findings: [{ line: 1, problem: "It subtracts" }] }),
  );
  model.script({ vendor: "codex", containing: review }, sayJson({ findings: [{ line: 1, problem: "Short names" }] }));
  model.script({ containing: "Review this change to README.md" }).otherwise = sayJson({ findings: [] });
  model.script({ vendor: "codex", containing: "line 1: It subtracts" }, sayJson({ real: true, reason: "It does" }));
  model.script({ vendor: "claude", containing: "line 1: Short names" }, sayJson({ real: false, reason: "Taste" }));

  expect(await json("run", join(ROOT, "examples", "review.workflow.ts"))).toEqual([
    { file: "sum.js", line: 1, problem: "It subtracts", found_by: "claude", confirmed_by: "codex" },
  ]);
  expect(model.unscripted.requests).toEqual([]);
  await eventually(() => expect(processes()).toEqual([]));
});

test("the fix example works in a worktree for each failing test, and merges when the person agrees", async () => {
  const { sandbox, model, start, json, request } = await createSandbox();
  for (const name of ["a", "b", "c"]) {
    sandbox.write(`project/${name}.test.js`, `require("node:assert").equal(require("./${name}.js"), "${name}");\n`);
  }
  sandbox.write("project/c.js", 'module.exports = "c";\n');
  sandbox.git("add", ".");
  sandbox.git("commit", "-m", "Add tests");
  const fix = (name: string) => writeFile(`${name}.js`, `module.exports = "${name}";\n`);
  const claude = model.script(
    { vendor: "claude", containing: "a.test.js" },
    writeFile("notes.txt", "Hm\n"),
    say("Surely fixed"),
    fix("a"),
    say("Added a"),
  );
  model.script(
    { vendor: "codex", containing: "b.test.js" },
    fix("b"),
    shell("git add b.js && git commit -m 'By Codex'"),
    say("Added b"),
  );

  const { done } = start("run", join(ROOT, "examples", "fix.workflow.ts"), "a.test.js", "b.test.js", "c.test.js");
  const { id, text } = await request();
  expect(text).toMatch(/fixes a.test.js\n.*fixes b.test.js/);
  expect(sandbox.git("ls-files", "--cached", "--others", "a.js", "b.js")).toBe("");
  await json("approve", id);

  expect(JSON.parse((await done).stdout)).toMatchObject({
    fixed: [{ summary: "Added a" }, { summary: "Added b" }],
    unfixed: [],
  });
  for (const name of ["a", "b"])
    expect(readFileSync(join(sandbox.project, `${name}.js`), "utf8")).toContain(`"${name}"`);
  expect(sandbox.git("log", "--format=%s")).toContain("By Codex");
  expect(claude.requests[2].text).toContain("Surely fixed");
});
