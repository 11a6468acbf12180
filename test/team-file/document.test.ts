import { expect, test } from "vitest";
import { withDocument } from "../../src/cli/document.ts";
import { createProject } from "../support/project.ts";

const PLAN =
  "# A plan\n- task_id: a\n  title: First\n  content: |\n    one\n    two\n- title: 1.10\n  depends_on: [a]\n";

test.each([
  ["as it is", PLAN],
  ["with a byte order mark and CRLF", `\ufeff${PLAN.replaceAll("\n", "\r\n")}`],
  ["with CR", PLAN.replaceAll("\n", "\r")],
  ["under tasks, between document marks", `---\ntasks:\n${PLAN}...\n`],
])("a plan %s gives the same tasks", async (_how, input) => {
  expect((await createProject().json(["task", "import", "-"], { input })).tasks).toMatchObject([
    { id: "a", title: "First", content: "one\ntwo" },
    { title: "1.10", depends_on: ["a"] },
  ]);
});

test.each([
  ["First", "Fix #12", 'line 3: YAML takes the text from " #" on for a comment. Put the value in quotes.'],
  ["First", "Fix the #include order", 'line 3: YAML takes the text from " #" on for a comment.'],
  ["First", "*Urgent*", "line 3: YAML takes a leading * for an alias."],
  ["First", "Bug: it crashes", 'line 3: Nested mappings are not allowed in compact mappings. If a value holds ": "'],
  ["First", "First\n  title: Again", 'line 4: "title" appears twice.'],
  ["task_id: a", "task_id:\u00a0a", "line 2: This line has a no-break space."],
  ["# A plan", "```yaml", "line 1: This is a Markdown code fence."],
  ["# A plan", "// A plan", "line 1: YAML and JSON have no // comments."],
  ["- title: 1.10", "---\n- title: 1.10", "line 7: A second document starts here."],
  ["[a]", "[b]", 'line 8: There is no task "b".'],
  ["[a]", "[a]\n  assignee: laed", 'line 9: No member is named "laed".'],
  ["[a]", "[a]\n  write_scopes: [../x]", 'line 9: "../x" is not a file or folder inside the project.'],
  ["[a]", "[a]\n  task_id: a", "line 9: a appears twice."],
])("%j changed to %j is refused with its line", async (before, after, message) => {
  const { stderr } = await createProject().run(["task", "import", "-"], { input: PLAN.replace(before, after) });
  expect(stderr).toContain(`standard input, ${message}`);
});

test("text is kept as it was typed, or refused with its line", async () => {
  const read = (line: string) => {
    return withDocument("team.yaml", `first: 1\n${line}\n`, (data) => Object.values(data)[1]).catch(
      ({ message }) => message,
    );
  };
  for (const line of [
    "check_command: ! grep -rq TODO src",
    "check_command: npm run lint\n  npm test",
    'check_command: grep -c "a # b" notes',
    'check_command: "grep \\bTODO src"',
    'command: "C:\\tools\\node"',
    "title: Fix the #include order",
    "title: Fix the  #include order",
    "title: Count the # of rows",
    "title: #12 is back",
    "title: &nbsp; shows in the header",
    "content: # Steps",
    "content: See\n  #12 for more",
    "content: Do this\n  - then that",
    "args: [! test, -f, x]",
  ]) {
    expect(await read(line), line).toMatch(/^TEAM_INVALID_ARGUMENT: .*team.yaml, line 2: .*YAML/);
  }
  for (const [line, text] of [
    ["check_command: '! grep -rq TODO src'", "! grep -rq TODO src"],
    ["title: Port C# to F#  # later", "Port C# to F#"],
    ["title: One\n  sentence\n#title: Another", "One sentence"],
    ["cli: claude # or codex", "claude"],
    ["content: | # notes\n  # Steps\n  ! one", "# Steps\n! one\n"],
    ['content: "a\\nb \\\\b"', "a\nb \\b"],
  ]) {
    expect(await read(line)).toBe(text);
  }
});

test("up refuses a check whose ! would be dropped", async () => {
  const input = "settings:\n  check_command: ! grep -rq TODO src\n";
  expect((await createProject().run(["up", "-"], { input })).stderr).toContain(
    "line 2: YAML takes a leading ! for a tag",
  );
});

test("aliases that would multiply a file are refused with the limit", async () => {
  const input = `- { title: &t Same }\n${"- { title: *t }\n".repeat(101)}`;
  expect((await createProject().run(["task", "import", "-"], { input })).stderr).toContain("used over 100 times");
});

test("JSON is read as YAML would be, and its faults have their lines", async () => {
  const project = createProject();
  const json = '[\n{"title": 1.10, "content": "\\"a\\": 1, true", "assignee": null},\n{"title": true}\n]';
  const run = (input: string) => project.run(["task", "import", "-"], { input });
  expect((await run(json.replace("true}", '"A", "title": "B"}'))).stderr).toContain('line 3: "title" appears twice');
  expect((await run(json.replace("true}", '"A", "assignee": "laed"}'))).stderr).toContain("line 3: No member is named");
  expect((await project.json(["task", "import", "-"], { input: json })).tasks).toMatchObject([
    { title: "1.10", content: '"a": 1, true' },
    { title: "true" },
  ]);
});

test("a dense graph in JSON is imported, though it is too much for the YAML parser", async () => {
  const project = createProject();
  await project.ok(["init", "--set", "max_tasks=10000"]);
  const ids = Array.from({ length: 2_560 }, (_, index) => `t${index}`);
  const tasks = ids.map((id, index) => ({
    task_id: id,
    title: id,
    depends_on: ids.slice(Math.max(index - 100, 0), index),
  }));
  const faulty = JSON.stringify([...tasks, { title: "Last", depends_on: ["gone"] }], null, 2);
  expect((await project.run(["task", "import", "-"], { input: faulty })).stderr).toContain("at 2560.depends_on");
  await project.ok(["task", "import", "-"], { input: JSON.stringify(tasks, null, 2) });
  expect((await project.json(["task", "get", "t2559"])).depends_on).toHaveLength(100);
});
