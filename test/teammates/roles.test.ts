import { expect, test } from "vitest";
import { findRole } from "../../src/agents/roles.ts";
import { vendor as claude } from "../../src/agents/vendors/claude.ts";
import { vendor as codex } from "../../src/agents/vendors/codex.ts";
import { put } from "../setup/home.ts";
import { createProject } from "../support/project.ts";
import { createCrew } from "./crew.ts";

const REVIEWER = `---
name: code-reviewer
description: Reviews C# code. Example: after a change to issue #4
tools: Read, Grep # no editing
model: sonnet
---

Look for off-by-one errors.
`;
const TESTER = 'name = "tester"\nmodel = "gpt-5.5"\ndeveloper_instructions = """\nWrite the test first.\n"""\n';

test("a role of either vendor briefs any CLI, and one that may not edit is kept read-only", async () => {
  const crew = await createCrew({}, { plain: { command: "cat" } });
  put(crew.dir, ".claude/agents/review/reviewer.md", REVIEWER);
  put(crew.dir, ".codex/agents/tester.toml", TESTER);
  const file = put(crew.dir, "team.yaml", "members:\n  - { name: bob, cli: agent, role: tester, prompt: Begin }\n");

  await Promise.all([crew.spawn("alice", "Begin\n!ask make\n", "--role=code-reviewer"), crew.ok(["up", file])]);

  expect((await crew.entry("alice", "prompt")).prompt).toContain("Look for off-by-one errors.");
  expect((await crew.entry("bob", "prompt")).prompt).toContain("Write the test first.");
  const alice = await crew.reaches("alice", "idle");
  expect(alice.description).toBe("Reviews C# code. Example: after a change to issue #4");
  expect(alice.model).toBeUndefined();
  expect(await crew.ok(["logs", "alice"])).toContain("$ make");
  expect(await crew.events("request.opened")).toEqual([]);
  expect((await crew.run(["spawn", "c", "--cli=plain", "--role=reviewer"])).stderr).toContain("cannot be kept so");
  expect((await crew.run(["spawn", "c", "--cli=agent", "--role=tster"])).stderr).toContain('Did you mean "tester"?');
});

test.for([
  ["as it is", REVIEWER],
  ["from Windows", `\uFEFF${REVIEWER.replaceAll("\n", "\r\n")}`],
  ["after a blank line, with trailing spaces", `\n${REVIEWER.replaceAll("\n", " \n")}`],
  ["with old line ends", REVIEWER.replaceAll("\n", "\r")],
  ["indented", REVIEWER.replace(/^\w+:/gm, "  $&")],
  ["with loosely typed keys", REVIEWER.replace("tools:", '"Tools" :')],
  ["with a mode", REVIEWER.replace(/tools:.*/, "permission_mode: Plan")],
  ["with a list", REVIEWER.replace(/tools:.*/, "tools:\n- Read\n# Write\n- Grep")],
  ["with quotes", REVIEWER.replace(/(description|model): (.*)/g, '$1: "$2"')],
  ["with a folded value", REVIEWER.replace("description:", "description: >\n ")],
])("a role's file means the same %s", async ([, text]) => {
  const { dir } = createProject();
  put(dir, ".claude/agents/reviewer.md", text);
  expect(await findRole("Reviewer", `${dir}/src`, claude)).toEqual({
    name: "code-reviewer",
    description: "Reviews C# code. Example: after a change to issue #4",
    instructions: "Look for off-by-one errors.",
    model: "sonnet",
    effort: "",
    isReadOnly: true,
  });
});

test("a CLI's own file wins, and a broken file is refused only when it is named", async () => {
  const { dir, root } = createProject();
  put(dir, ".claude/agents/tester.md", "---\nmodel: inherit\n---\nTest it.");
  put(dir, ".codex/agents/tester.toml", TESTER);
  put(dir, ".claude/agents/bare.md", "Only text");
  put(dir, ".claude/agents/wide.md", Buffer.from(`\uFEFF${REVIEWER}`, "utf16le"));
  put(dir, ".codex/agents/misspelt.toml", `${TESTER.replace("tester", "misspelt")}sandbox_mode = "read_only"`);
  put(root, ".claude/agents/outside.md", REVIEWER);

  expect(await findRole("tester", dir, claude)).toMatchObject({
    instructions: "Test it.",
    model: "",
    isReadOnly: false,
  });
  expect(await findRole("tester", dir, codex)).toMatchObject({ model: "gpt-5.5" });
  await expect(findRole("bare", dir, claude)).rejects.toThrow(/bare.md: it does not begin with fields/);
  await expect(findRole("wide", dir, claude)).rejects.toThrow(/wide.md: .*utf-8/);
  await expect(findRole("misspelt", dir, codex)).rejects.toThrow("sandbox_mode must be one of read-only");
  await expect(findRole("outside", dir, claude)).rejects.toThrow("has no role");
});
