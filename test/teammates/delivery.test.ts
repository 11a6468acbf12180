import { expect, test } from "vitest";
import { eventually, untilMemberWaits } from "../support/project.ts";
import { createCrew } from "./crew.ts";

const timesShown = (crew, name, text) =>
  [...crew.prompts(name), ...crew.transcript(name, "result").map(({ result }) => result)].join().split(text).length - 1;

test("pushes, tool results and waits share one cursor", async () => {
  const crew = await createCrew();
  await crew.spawn("alice", '!call wait_for_change {"timeout_s":100}\n!call list_members\n!call wait_for_change');
  await crew.reaches("alice", "working", { activity: expect.stringContaining("wait_for_change") });

  await crew.ok(["send", "alice", "First word"]);
  await crew.reaches("alice", "idle");
  await crew.ok(["send", "alice", "--quiet", "Quiet word"]);
  await crew.spawn("bob");
  expect(crew.prompts("alice")).toHaveLength(1);
  await crew.ok(["send", "alice", "Last word"]);

  expect((await crew.entry("alice", "prompt", 1)).prompt).toMatch(
    /Quiet word[\s\S]*Now in the team: bob[\s\S]*Last word/,
  );
  expect(["First word", "Quiet word", "Last word"].map((text) => timesShown(crew, "alice", text))).toEqual([1, 1, 1]);
  expect(crew.transcript("alice", "result").at(-1).result).toContain("End your turn");
});

test("a wait that an interrupted turn left open swallows no mail", async () => {
  // The spent budget holds the supervisor back, so the forgotten wait is sure to be the first to see the mail.
  const crew = await createCrew({ member_budget_tokens: 1 });
  await crew.spawn("alice", '!call wait_for_change {"timeout_s":100}');
  await untilMemberWaits(crew, "alice");

  await crew.ok(["interrupt", "alice", "Do this next"]);

  expect((await crew.entry("alice", "result")).result).not.toContain("Do this next");
  await crew.ok(["init", "--set=member_budget_tokens="]);
  expect((await crew.entry("alice", "prompt", 1)).prompt).toContain("Do this next");
});

test("a turn without a report sends the lead its last words, once", async () => {
  const crew = await createCrew();
  const lead = await crew.invite("lead");
  await crew.spawn("alice");
  const fromAlice = async () => (await crew.events("message.sent")).filter(({ actor }) => actor === "alice");

  await crew.ok(["send", "alice", '!call send_message {"to":"lead","content":"My report"}\n!say Bye'], lead);
  await crew.reaches("alice", "idle");
  await crew.ok(["send", "alice", "!say The answer is 4"], lead);
  await crew.reaches("alice", "idle");

  expect(await fromAlice()).toMatchObject([
    { content: "My report" },
    { to: ["lead"], content: expect.stringMatching(/without a report.*\nThe answer is 4$/) },
  ]);
});

test("each ready task wakes one idle teammate, and an offer that is passed over goes to the next", async () => {
  const crew = await createCrew();
  for (const name of ["a", "b", "c"]) await crew.spawn(name);

  await crew.ok(["task", "create", "Nobody wants this"]);

  await eventually(async () => expect(await crew.events("turn.ended")).toHaveLength(3));
  const steps = (await crew.log()).filter(({ type }) => type === "run.offered" || type === "turn.ended");
  expect(steps.map(({ type, member }) => `${type} ${member}`)).toEqual(
    ["a", "b", "c"].flatMap((name) => [`run.offered ${name}`, `turn.ended ${name}`]),
  );
  expect(crew.prompts("a")[0]).toContain('task-1 "Nobody wants this" is ready');
});

test("a message of the largest size arrives whole", async () => {
  const crew = await createCrew();
  await crew.spawn("alice");
  await crew.ok(["send", "alice", "-"], { input: `${"<\u2028".repeat(16_000)}end` });
  expect((await crew.entry("alice", "prompt")).prompt).toContain(`${"&lt;\u2028".repeat(16_000)}end`);
});

test("a command's long answer arrives whole, and an endless one fails the turn", async () => {
  const printing = (count: number) => ({ command: process.execPath, args: ["-p", `"é😀".repeat(${count})`] });
  const crew = await createCrew({}, { long: printing(30_000), endless: printing(400_000) });
  for (const name of ["long", "endless"]) await crew.ok(["spawn", name, `--cli=${name}`, "--prompt=Go"]);

  await crew.reaches("endless", "paused", { error: expect.stringContaining("printed more than 1048576") });
  await eventually(async () => {
    const answer = (await crew.events("message.sent")).filter(({ actor }) => actor === "long");
    expect(answer.map(({ content }) => content).join("")).toBe("é😀".repeat(30_000));
    expect(answer).toHaveLength(3);
  });
});
