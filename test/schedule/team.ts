import { configure } from "../../src/team/configure.ts";
import { markDelivered } from "../../src/team/mail/rules.ts";
import { isMail } from "../../src/team/mail/state.ts";
import { join } from "../../src/team/roster/rules.ts";
import { LEAD, SYSTEM, USER } from "../../src/team/roster/state.ts";
import { beginLaunch, finishLaunch } from "../../src/team/runs/lifecycle.ts";
import { launchedMember, ofRun, requestRun } from "../../src/team/runs/orders.ts";
import { endTurn } from "../../src/team/runs/turns.ts";
import { configureWorkers } from "../../src/team/schedule/workers.ts";
import { createTasks } from "../../src/team/tasks/create.ts";
import { finish } from "../../src/team/tasks/finish.ts";
import { expectedName } from "../../src/team/tasks/staffing.ts";
import { claimNext } from "../../src/team/tasks/start.ts";
import { MemoryTeam } from "../support/rules.ts";

const launchOf = (cli) => ({ cli, host: "here", cwd: "/project" });

/** A team in memory, with the moves that its members and its supervisor make. */
export class ScheduledTeam extends MemoryTeam {
  constructor(names = [], settings = {}) {
    super();
    this.write(USER, (draft) => {
      configure(draft, { max_tasks: 10_000, ...settings });
      configureWorkers(draft, "/project", draft.state.settings.workers.kinds.map(launchOf));
      for (const name of names) join(draft, name, {});
    });
  }

  seat(member, client = "claude-code") {
    this.write(member, (draft) => draft.emit({ type: "member.seated", member, client, session: member }));
  }

  /** Takes the tasks by id. */
  post(tasks) {
    const specs = Object.entries(tasks).map(([id, spec]) => ({ task_id: id, title: id, ...spec }));
    this.write(LEAD, (draft, me) => createTasks(draft, me, specs, expectedName));
  }

  claim(name) {
    return this.write(name, claimNext)?.id;
  }

  complete(id) {
    this.write(this.state.board.get(id).assignee, (draft) => finish(draft, draft.state.board.get(id), "Done"));
  }

  holders() {
    return Object.fromEntries(this.state.board.active().map(({ id, assignee }) => [id, assignee]));
  }

  supervise(name, rule) {
    this.write(SYSTEM, (draft) => rule(draft, launchedMember(draft.state, name)));
  }

  start(name) {
    this.supervise(name, (draft, member) => {
      beginLaunch(draft, member, { mark: "m", born: 0 }, "hash");
      finishLaunch(draft, member, { pid: 1, cwd: "/project" });
    });
  }

  spawn(name, cli = "claude") {
    this.write(USER, (draft, me) => requestRun(draft, me, { name, launch: launchOf(cli) }));
    this.start(name);
  }

  beginTurn(name) {
    if (!this.state.members.get(name).run.hasStarted) this.start(name);
    this.supervise(name, (draft, member) => {
      draft.emit({ type: "turn.started", ...ofRun(member) });
      markDelivered(draft, name, { after: member.mailbox.last, offset: 0 });
    });
  }

  endTurn(name, text = "", tokens = 0) {
    const usage = { input_tokens: tokens, output_tokens: 0, cost_usd: 0 };
    this.supervise(name, (draft, member) =>
      endTurn(draft, member, { outcome: "completed", isDurable: true, usage, text }),
    );
  }

  /** The mail that has woken this member, or would have. */
  wakes(name) {
    return this.events.filter((event) => isMail(event) && event.to.includes(name) && !event.quiet);
  }
}
