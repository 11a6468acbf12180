import { markDelivered } from "../../src/team/mail/rules.ts";
import { lockName } from "../../src/team/roster/presence.ts";
import { join } from "../../src/team/roster/rules.ts";
import { SYSTEM } from "../../src/team/roster/state.ts";
import { NO_USAGE } from "../../src/team/runs/state.ts";
import { supervisorLock } from "../../src/team/runs/status.ts";
import { advance, tick } from "../../src/team/stalls/tick.ts";
import { timersOf } from "../../src/team/stalls/timers.ts";
import { createTasks } from "../../src/team/tasks/create.ts";
import { MemoryTeam } from "../support/rules.ts";

const TICK_SECONDS = 2;

/** A team with the default timeouts, whose hours pass in a moment. */
export class WatchedTeam extends MemoryTeam {
  held = new Set<string>();
  #readings = {};

  constructor(profiles) {
    super();
    for (const [name, profile] of Object.entries(profiles)) this.write("user", (draft) => join(draft, name, profile));
  }

  create(task) {
    this.write("lead", (draft, me) => createTasks(draft, me, [{ title: "A task", ...task }]));
  }

  waiting(name) {
    this.held.add(lockName.listening(name));
    return this;
  }

  launch(member) {
    const launch = { cli: "codex", host: "here", cwd: "/project" };
    this.write("lead", (draft) => draft.emit({ type: "run.requested", member, run: draft.state.seq + 1, launch }));
    this.#record(member, { type: "run.started", pid: 1, cwd: launch.cwd });
    this.held.add(supervisorLock(launch));
    return this;
  }

  startTurn(member) {
    this.#record(member, { type: "turn.started" });
  }

  endTurn(member) {
    this.#record(member, { type: "turn.ended", outcome: "completed", usage: NO_USAGE });
  }

  /** Lets time pass while everyone reads their mail at once. Returns the notices that it brought. */
  pass(seconds) {
    const from = this.events.length;
    for (let passed = 0; passed < seconds; passed += TICK_SECONDS) {
      this.now += TICK_SECONDS * 1_000;
      this.write(SYSTEM, (draft) => {
        for (const { name, mailbox } of draft.state.members.values())
          markDelivered(draft, name, { after: mailbox.last, offset: 0 });
      });
      this.#readings = advance(this.#readings, timersOf(this.state, this.held), TICK_SECONDS * 1_000);
      this.write(SYSTEM, (draft) => tick(draft, this.held, this.#readings));
    }
    return this.noticesAfter(from);
  }

  noticesAfter(seq) {
    return this.events.slice(seq).flatMap(({ type, kind, to }) => (type === "notice.sent" ? `${kind} to ${to}` : []));
  }

  #record(member, event) {
    this.write(SYSTEM, (draft) => draft.emit({ ...event, member, run: draft.state.members.get(member).run.id }));
  }
}
