import { expect, test } from "vitest";
import { configure } from "../../src/team/configure.ts";
import { sendMessage } from "../../src/team/mail/rules.ts";
import { SYSTEM } from "../../src/team/roster/state.ts";
import { Detector } from "../../src/team/stalls/detector.ts";
import { warn } from "../../src/team/stalls/warnings.ts";
import { join } from "../support/mcp.ts";
import { createProject } from "../support/project.ts";
import { WatchedTeam } from "./watched-team.ts";

/** The warnings from a series of calls, each with the number of the call that raised it. */
function warningsOf(count, callAt, secondsApart = 1) {
  const detector = new Detector();
  return Array.from({ length: count }, (_, index) => {
    const warning = detector.called({ failed: false, ...callAt(index) }, index * secondsApart * 1_000);
    return warning ? `${index + 1}: ${warning.kind} ${warning.severity}` : [];
  }).flat();
}

test("a repeated call is reported again only as it gets worse", () => {
  expect(warningsOf(100, () => ({ signature: "ls", result: "a" }))).toEqual([
    "10: repeated-calls medium",
    "20: repeated-calls high",
    "30: repeated-calls critical",
  ]);
  expect(warningsOf(100, (index) => ({ signature: index % 2 ? "ls" : "pwd" }))).toEqual(["10: repeated-calls medium"]);
});

test("polling that gets news, and waiting for mail, are no loops", () => {
  expect(warningsOf(100, (index) => ({ signature: "tail build.log", result: `${index}%` }))).toEqual([]);
  expect(warningsOf(100, () => ({ signature: "mcp__crewline__wait_for_change {}" }))).toEqual([]);
});

test("errors count in a row, or within a minute", () => {
  const failing = (every) => (index) => ({ signature: `step ${index}`, failed: index % every === 0 });
  expect(warningsOf(20, failing(1), 100)).toEqual(["3: tool-errors medium", "6: tool-errors high"]);
  expect(warningsOf(40, failing(2))).toEqual(["9: tool-errors medium", "19: tool-errors high"]);
  expect(warningsOf(100, failing(2), 10)).toEqual([]);

  const detector = new Detector();
  const severities = [0, 1, 2, 3].map((turn) => detector.turnEnded(true, turn * 1e6)?.severity);
  expect(severities).toEqual([undefined, "medium", undefined, "high"]);
});

test.each([
  ["medium", ["tool-errors to lead"]],
  ["high", ["tool-errors to alice", "tool-errors to lead"]],
  ["critical", ["tool-errors to alice", "tool-errors to user"]],
])("a %s warning is mail and nothing else", (severity, notices) => {
  const team = new WatchedTeam({ alice: {} });
  team.write(SYSTEM, (draft) => warn(draft, "alice", { kind: "tool-errors", severity, count: 6 }));
  expect(team.noticesAfter(1)).toEqual(notices);
  expect(team.events).toHaveLength(1 + notices.length);
});

test("ping-pong warns the lead at 6 messages and the pair at 12, and every message still arrives", async () => {
  const project = createProject();
  const pair = [await join(project, "alice"), await join(project, "bob")];
  let shown = "";
  for (let index = 0; index < 20; index++) {
    shown += await pair[index % 2].call("send_message", {
      to: index % 2 ? "alice" : "bob",
      content: `Thanks ${index}`,
    });
  }
  expect(shown.match(/Thanks/g)).toHaveLength(19);
  expect(shown.match(/You have traded 12 messages/g)).toHaveLength(2);
  const reports = (await project.log()).filter(({ kind, to }) => kind === "ping-pong" && to[0] === "lead");
  expect(reports.map(({ content }) => /alice and bob traded (\d+)/.exec(content)[1])).toEqual(["6", "12"]);
});

test("a person's conversation, one that moves tasks, and a team that opted out are left alone", () => {
  function rally(team, [a, b], between = () => {}) {
    for (let index = 0; index < 10; index++) {
      team.write(a, (draft) => sendMessage(draft, { to: b, content: "Ping" }));
      team.write(b, (draft) => sendMessage(draft, { to: a, content: "Pong" }));
      between();
    }
    return team.noticesAfter(0);
  }
  const team = new WatchedTeam({ alice: {}, bob: {} });
  expect(rally(team, ["user", "alice"])).toEqual([]);
  expect(rally(team, ["alice", "bob"], () => team.create({}))).toEqual([]);
  team.write("user", (draft) => configure(draft, { detect_loops: false }));
  expect(rally(team, ["alice", "bob"])).toEqual([]);
});
