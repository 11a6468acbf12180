import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { slashCommands } from "../../src/cli/console/complete.ts";
import { frame } from "../../src/cli/console/frame.ts";
import { route } from "../../src/cli/console/route.ts";
import { createProgram } from "../../src/cli/program.ts";

const members = ["lead", "user", "a", "b"];

test.each([
  ["hello", ["lead: hello"]],
  ["# /clear", ["lead: /clear"]],
  ["@a hello", ["a: hello"]],
  ["@A @b @a hello", ["a,b: hello"]],
  ["@a one @b two", ["a: one", "b: two"]],
  ["@a @all hello", ["*: hello"]],
  ["@* hello", ["*: hello"]],
  ["ask @a about it", ["lead: ask @a about it"]],
  ["@a write to x@b now", ["a: write to x@b now"]],
  ["@a ask @b", ["a: ask @b"]],
  ["@a", ["lead: @a"]],
  ["$a", ["lead: $a"]],
  ["$5 a month", ["lead: $5 a month"]],
  ["#word up", ["lead: #word up"]],
  ["@ghost @a one @wisp two", ["a: one", "lead: @ghost one @wisp two"]],
])("%j goes to %j", (line, expected) => {
  const { speaker, messages } = route(line, members);
  expect(speaker).toBeUndefined();
  expect(messages.map(({ to, content }) => `${to}: ${content}`)).toEqual(expected);
});

test("$name sets the speaker", () => {
  expect(route("$pat @a hi", members)).toEqual({ speaker: "pat", messages: [{ to: "a", content: "hi" }] });
});

test("whatever is typed, no word of its text is lost and all mail has a real recipient", () => {
  const word = fc.oneof(
    fc.constantFrom("@a", "@b", "@all", "@ghost", "@", "#", "$a", "\t"),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const line = `${words.join(" ")} end`;
      const { messages } = route(line, members);
      const sent = messages.map(({ content }) => content).join(" ");
      for (const typed of line.split(/\s+/).filter((each) => /^[^@#$]/.test(each))) expect(sent).toContain(typed);
      for (const { to, content } of messages) {
        expect([...members, "*"]).toEqual(expect.arrayContaining(to.split(",")));
        expect(content.trim()).not.toBe("");
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("whatever agents say, the frame keeps its size and holds no control but its own colours", () => {
  const text = fc.oneof(fc.string({ unit: "binary", maxLength: 100 }), fc.constant("\u001b[2J长".repeat(40)));
  fc.assert(
    fc.property(text, fc.integer({ min: 20, max: 120 }), fc.integer({ min: 1, max: 40 }), (said, width, height) => {
      const picture = {
        team: "main",
        you: "user",
        members: [{ name: "a", role: "teammate", status: "working", tasks: [], description: "", activity: said }],
        tasks: [{ id: "t", status: "pending", title: said, depends_on: [] }],
        completed: 0,
        requests: [{ id: "req-1", member: "a", kind: "plan", text: said }],
      };
      const lines = frame(picture, [{ text: said }], 0, width, height);
      expect(lines).toHaveLength(height);
      for (const line of lines) {
        expect(stringWidth(line)).toBeLessThanOrEqual(width);
        expect(line.replace(/\p{Cc}\[\d+m/gu, "")).not.toMatch(/\p{Cc}/u);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("the console offers no command that Crewline keeps for itself", async () => {
  const names = slashCommands(await createProgram()).map((command) => command.name());
  expect(names).toContain("approve");
  expect(names.filter((name) => ["supervise", "reap"].includes(name))).toEqual([]);
});
