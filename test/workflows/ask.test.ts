import { expect, test } from "vitest";
import { createWorkflowProject } from "./support.ts";

const COUNT = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };

test("ask prints the answer alone, as text that cannot drive a terminal", async () => {
  const project = await createWorkflowProject();
  const asked = await project.run(["ask", "--cli", "claude", "-"], { input: "say \u001b[2JHello" });
  expect(asked).toEqual({ code: 0, stdout: "\\u001b[2JHello\n", stderr: "" });
  expect(await project.run(["ask", "crash"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching("Out of coffee"),
  });
});

test.for([undefined, "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"])(
  "the answer is held to a JSON Schema of draft %s",
  async ($schema) => {
    const project = await createWorkflowProject();
    project.write("count.json", `\uFEFF${JSON.stringify({ $schema, ...COUNT })}\r\n`);
    expect(await project.ok(["ask", "--schema", "count.json", 'say {"count": 1.5}'])).toBe('{"count":2}\n');
  },
);

test.for([
  ["{", "count.json is not a JSON Schema"],
  ["[]", "it is not an object"],
  ['{"type": "object", "requierd": ["count"]}', 'unknown keyword: "requierd"'],
])("the schema %s is refused before any model is asked", async ([schema, message]) => {
  const project = await createWorkflowProject();
  project.write("count.json", schema);
  const asked = await project.run(["ask", "--schema", "count.json", "say 1"]);
  expect(asked).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(project.prompts()).toEqual([]);
});
