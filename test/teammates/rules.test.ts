import fc from "fast-check";
import { expect, test } from "vitest";
import { eventBody } from "../../src/team/events.ts";
import { markDelivered, sendMessage } from "../../src/team/mail/rules.ts";
import { hasWakingMail } from "../../src/team/mail/state.ts";
import { Refusal } from "../../src/team/refusal.ts";
import { requestPermission } from "../../src/team/requests/permissions.ts";
import { leave } from "../../src/team/roster/rules.ts";
import { SYSTEM, USER } from "../../src/team/roster/state.ts";
import { beginLaunch, finishLaunch, MAX_RESTARTS, noteExit } from "../../src/team/runs/lifecycle.ts";
import { launchedMember, ofRun, order, requestRun, stopTeam } from "../../src/team/runs/orders.ts";
import { launchedMembers } from "../../src/team/runs/state.ts";
import { isWanted } from "../../src/team/runs/status.ts";
import { endTurn } from "../../src/team/runs/turns.ts";
import { saveState } from "../../src/team/state.ts";
import { MemoryTeam, replay } from "../support/rules.ts";

const usage = { input_tokens: 2, output_tokens: 1, cost_usd: 0 };
const launch = { cli: "claude", host: "here", cwd: "/project" };
const ending = (outcome) => (draft, member) => endTurn(draft, member, { outcome, isDurable: true, usage, text: "Bye" });

const OPERATOR = {
  spawn: (draft, me, name) => requestRun(draft, me, { name, launch, prompt: "Begin" }),
  mail: (draft, _, to) => sendMessage(draft, { to, content: "Hello" }),
  interrupt: (draft, me, name) => order(draft, me, name, "interrupt"),
  shutdown: (draft, me, name) => order(draft, me, name, "shutdown"),
  stop: stopTeam,
};

/** What a supervisor does, each under the condition that it does it in. */
const SUPERVISOR = {
  advance(draft, member) {
    const { run, name, mailbox } = member;
    if (!run.tree && run.order) leave(draft, name);
    else if (!run.tree && isWanted(draft.state, member)) beginLaunch(draft, member, { mark: "m", born: 0 }, "hash");
    else if (run.tree && run.phase === "starting") finishLaunch(draft, member, { pid: 1, cwd: "/project" });
    else if (run.phase === "idle" && isWanted(draft.state, member)) {
      draft.emit({ type: "turn.started", ...ofRun(member) });
      markDelivered(draft, name, { after: mailbox.last, offset: 0 });
    }
  },
  ask: (draft, { run, name }) => run.turn && requestPermission(draft, { member: name, text: "rm" }),
  complete: ending("completed"),
  fail: ending("failed"),
  crash(draft, { run, name }) {
    if (!run.tree) return;
    endTurn(draft, launchedMember(draft.state, name), { outcome: "cut", isDurable: false, usage });
    noteExit(draft, launchedMember(draft.state, name), "Killed");
    if (run.turn) expect(hasWakingMail(launchedMember(draft.state, name))).toBe(true);
  },
};

const moves = [...Object.keys(OPERATOR), ...Object.keys(SUPERVISOR), "spawn", ...Array(8).fill("advance")];
const stories = fc.array(fc.tuple(fc.constantFrom(...moves), fc.constantFrom("a", "b")), {
  minLength: 40,
  maxLength: 80,
});

test("no order of commands, turns and crashes breaks a run's rules", () => {
  const check = (story) => {
    const team = new MemoryTeam();
    for (const [move, name] of story) {
      try {
        if (move in OPERATOR) team.write(USER, (draft, me) => OPERATOR[move](draft, me, name));
        else team.write(SYSTEM, (draft) => SUPERVISOR[move](draft, launchedMember(draft.state, name)));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      for (const { run } of launchedMembers(team.state)) {
        expect(run.turn !== undefined).toBe(run.phase === "working");
        expect(run.crashes).toBeLessThanOrEqual(MAX_RESTARTS);
        // The supervisor takes an order for a member without a process to be a shutdown.
        if (run.order?.kind === "interrupt") expect(run.turn && run.tree).toBeTruthy();
      }
      for (const { member } of team.state.requests.values())
        expect(team.state.members.get(member).run.turn).toBeTruthy();
    }
    for (const { seq, time, actor, ...body } of team.events) eventBody.parse(body);
    expect(saveState(replay(team.events))).toEqual(saveState(team.state));
    const turns = team.events.filter(({ type }) => type === "turn.ended").length;
    expect(team.state.runtime.usage.input_tokens).toBe(2 * turns);
  };
  fc.assert(fc.property(stories, check), { seed: 3, numRuns: 150 });
});
