import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, untilMemberWaits } from "../../support/project.ts";
import { callTool, gate, say } from "../support/steps.ts";
import { createMachine } from "./machine.ts";
import { openTerminal } from "./terminal.ts";

// Codex's shared daemon would outlive the test.
const INTERACTIVE = { claude: ["claude", "Lead"], codex: ["codex", "--no-daemon", "Lead"] };
const RING = /Crewline: mail is waiting \(msg-\d+\)/g;
const fetchMail = callTool("wait_for_change", { timeout_s: 0 });

async function openLead(vendor: keyof typeof INTERACTIVE) {
  const machine = await createMachine();
  await machine.crewline("install", vendor);
  const script = machine.sandbox.model.script({ vendor }, callTool("list_members"));
  const open = () => openTerminal(machine.sandbox, INTERACTIVE[vendor]);
  return { ...machine, script, open };
}

test.for(["claude", "codex"] as const)("an idle %s is woken by a fixed line, each time", async (vendor) => {
  const { script, open, crewline } = await openLead(vendor);
  script.add(say("Resting now"), fetchMail, say("Read the first"), fetchMail, say("Read the second"));
  const terminal = open();
  await terminal.shows("Resting now");

  expect(await crewline("send", "lead", "--quiet", "No hurry")).toContain("not woken");
  expect(await crewline("send", "lead", "/clear @/etc/hostname secret-words")).toContain("lead (woken)");
  await terminal.shows("Read the first");
  await crewline("send", "lead", "One more");
  await terminal.shows("Read the second");

  const [, , rung, read, rungAgain, readAgain] = script.requests;
  expect(rung?.news).toMatch(RING);
  expect(rung?.text).not.toMatch(/secret-words|No hurry/);
  expect(read?.news).toMatch(/No hurry[\s\S]*\/clear @\/etc\/hostname secret-words/);
  expect(rungAgain?.news).toMatch(RING);
  expect(readAgain?.news).toContain("One more");
  expect(readAgain?.text.match(RING)).toHaveLength(2);

  await terminal.close();
  await eventually(async () => expect(await crewline("send", "lead", "Anyone?")).toContain("not woken"));
});

test.for(["claude", "codex"] as const)("%s is not rung for mail that its own wait returns", async (vendor) => {
  const { script, open, crewline, sandbox } = await openLead(vendor);
  script.add(callTool("wait_for_change", { timeout_s: 100 }), say("Resting now"), fetchMail, say("Read the second"));
  const terminal = open();
  await script.request("You are lead");
  await untilMemberWaits({ journal: join(sandbox.project, ".git/crewline/journal.db") }, "lead");

  await crewline("send", "lead", "First");
  await terminal.shows("Resting now");
  const { message_id } = JSON.parse(await crewline("send", "lead", "Second", "--json"));
  await terminal.shows("Read the second");

  expect(script.requests.at(-1)?.text.match(RING)).toEqual([`Crewline: mail is waiting (${message_id})`]);
});

test("a busy Codex gets no extra turn for mail that it read before the turn ended", async () => {
  const { script, open, crewline, json } = await openLead("codex");
  const thinking = gate(callTool("list_members"));
  script.add(thinking, say("Resting now"), fetchMail, say("Read the second"));
  const terminal = open();
  await thinking.reached;

  await crewline("send", "lead", "First");
  // Each command is a chance for a ring that should not come.
  for (let round = 0; round < 10; round++) await json("members");
  thinking.release();
  await terminal.shows("Resting now");
  const { message_id } = await json("send", "lead", "Second");
  await terminal.shows("Read the second");

  expect(script.requests[2]?.news).toContain("First");
  expect(script.requests.at(-1)?.text.match(RING)).toEqual([`Crewline: mail is waiting (${message_id})`]);
});

test("mail that a busy Codex did not see starts its next turn", async () => {
  const { script, open, crewline } = await openLead("codex");
  const lastWords = gate(say("Resting now"));
  script.add(lastWords, fetchMail, say("Read it"));
  const terminal = open();
  await lastWords.reached;

  await crewline("send", "lead", "Just missed");
  lastWords.release();
  await terminal.shows("Read it");

  expect(script.requests.at(-1)?.news).toContain("Just missed");
});

test.for(["gemini", "codex"] as const)("the sender is told that a one-shot %s is not woken", async (vendor) => {
  const { sandbox, crewline, prompt } = await createMachine();
  await crewline("install", vendor);
  const thinking = gate(callTool("list_members"));
  const script = sandbox.model.script({ vendor }, callTool("list_members"), thinking, say("Done"));
  const running = prompt(vendor, "Go");
  await thinking.reached;

  expect(await crewline("send", "lead", "Hello")).toContain("not woken: sees it on its next call");
  thinking.release();
  await running;
  expect(script.requests.at(-1)?.news).toContain("Hello");
});
