import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";
import { serveUnder } from "./support.ts";

/** A process that needs more heap than this aborts, which fails the test. */
const CAPPED = { NODE_OPTIONS: "--max-old-space-size=256" };
const MEGABYTE = 1024 * 1024;

const laughs = ["a: &a [x, x, x, x, x, x, x, x, x]"].concat(
  [..."bcdefghij"].map((name, i) => `${name}: &${name} [${Array(9).fill(`*${"abcdefghi"[i]}`)}]`),
);
const HEADER = '{"format":"crewline-team","version":1,"events":1}\n';

test.each<[string, string[], () => string, RegExp]>([
  ["a 10 MB message", ["send", "lead", "-"], () => "x".repeat(10 * MEGABYTE), /the limit is 65536/],
  ["a 100 MB message", ["send", "lead", "-"], () => "x".repeat(100 * MEGABYTE), /limit/],
  ["a task file of 100 MB", ["task", "import", "-"], () => "- title: x\n".repeat(10_000_000), /limit/],
  ["a task file of a million tasks", ["task", "import", "-"], () => "- title: x\n".repeat(1_000_000), /limit/],
  ["a task file of 100,000 tasks", ["task", "import", "-"], () => "- title: x\n".repeat(100_000), /limit/],
  ["a task file nested five million deep", ["task", "import", "-"], () => "[".repeat(5_000_000), /limit/],
  ["a task file nested deeper than the stack", ["task", "import", "-"], () => "[".repeat(50_000), /line 1/],
  ["a task file whose aliases multiply", ["task", "import", "-"], () => laughs.join("\n"), /alias/],
  ["an export with a 100 MB line", ["import", "-"], () => HEADER + "x".repeat(100 * MEGABYTE), /line of over/],
  ["an export nested a million deep", ["import", "-"], () => `${HEADER}${"[".repeat(1e6)}${"]".repeat(1e6)}`, /Line 2/],
  [
    "an export with far more events than it says",
    ["import", "-"],
    () => {
      const rest = '"time":"2030-01-01T00:00:00Z","actor":"user","type":"message.sent","to":["lead"],"content":"x"';
      return HEADER + Array.from({ length: 2_000_000 }, (_, i) => `{"seq":${i + 1},${rest}}\n`).join("");
    },
    /Line 3/,
  ],
])("%s is refused under a memory cap", async (_, args, input, cause) => {
  const project = createProject();
  const { code, stderr } = await project.run(args, { input: input(), env: CAPPED });
  expect({ code, stderr: stderr.slice(0, 1_000) }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/^TEAM_\w+: .*\n$/),
  });
  expect(stderr).toMatch(cause);
  expect(existsSync(project.journal)).toBe(false);
});

test("a descriptor file of 100 MB is refused under a memory cap", async () => {
  const project = createProject();
  const file = join(project.root, "descriptor.json");
  writeFileSync(file, " ".repeat(100 * MEGABYTE));
  const { code, stderr } = await project.run(["members"], { env: { ...CAPPED, CREWLINE_TEAM_JOIN: file } });
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/^TEAM_INVALID_CONFIG: .* at most \d+ bytes/),
  });
});

test.each<[string, string, () => object, RegExp]>([
  ["a 9 MB message", "send_message", () => ({ to: "user", content: "x".repeat(9 * MEGABYTE) }), /limit is 65536/],
  ["a million recipients", "send_message", () => ({ to: "user,".repeat(1e6), content: "x" }), /limit/],
  ["500,000 tasks", "create_task", () => ({ tasks: Array(500_000).fill({ title: "x" }) }), /limit is 10000/],
  ["a million tasks as text", "create_task", () => ({ tasks: "x,".repeat(1e6) }), /must be of type object/],
  ["two million prerequisites", "update_task", () => ({ task_id: "a", depends_on: Array(2e6).fill("b") }), /limit/],
  [
    "2,000 tasks with 1,000 empty prerequisites each",
    "create_task",
    () => ({ tasks: Array(2_000).fill({ title: "x", depends_on: Array(1_000).fill("") }) }),
    /is empty/,
  ],
  [
    "500,000 unknown parameters",
    "view_task",
    () => Object.fromEntries(Array.from({ length: 500_000 }, (_, i) => [`p${i}`, 0])),
    /Unknown parameter/,
  ],
  ["tasks nested a million deep", "create_task", () => ({ tasks: "[".repeat(1e6) + "]".repeat(1e6) }), /tasks/],
])("a call with %s is refused under a memory cap, and the server goes on", async (_, tool, args, cause) => {
  const server = await serveUnder(createProject(), [], CAPPED);
  const refusal = await server.call(tool, args()).catch((error) => error.message.slice(0, 1_000));
  expect(refusal).toMatch(new RegExp(`^${tool}: TEAM_(?!INTERNAL)`));
  expect(refusal).toMatch(cause);
  expect(await server.call("view_task")).toContain("No open tasks");
});

test("a request past the transport's 10 MB ends the server with that reason", async () => {
  const server = await serveUnder(createProject(), [], CAPPED);
  const call = server.call("send_message", { to: "user", content: "x".repeat(100 * MEGABYTE) });
  await expect(call).rejects.toThrow(/ended\. .*maximum size/);
});
