import { randomUUID } from "node:crypto";
import type { Agent } from "../agents/agent.ts";
import { awaitDecision } from "../agents/approvals.ts";
import type { AgentEvent, Decision, PermissionRequest } from "../agents/drivers/driver.ts";
import { appendLog, logPath, makeLogFolder } from "../agents/logs.ts";
import { newToken } from "../journal/descriptor.ts";
import type { TeamJournal } from "../journal/team-journal.ts";
import { newProcessTree } from "../process/tree.ts";
import { MAX_PERMISSION_LENGTH, requestPermission } from "../team/requests/permissions.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { beginLaunch, finishLaunch, noteExit } from "../team/runs/lifecycle.ts";
import { isLaunched, type Launched, type ModelChoice } from "../team/runs/state.ts";
import { toolsLock } from "../team/runs/status.ts";
import { MailPusher } from "./mail-pusher.ts";
import { startMemberAgent } from "./member-agent.ts";
import { TurnRecorder, type WriteAbout } from "./turn-recorder.ts";
import type { Wakeup } from "./wakeup.ts";

type Report = AgentEvent | { type: "asked"; request: PermissionRequest; answer(decision: Promise<Decision>): void };

/** How the time for a stop is shared out. What is left is for SIGKILL to take effect. */
const SHARES = { asking: 0.4, interrupting: 0.2, terminating: 0.25 };

/** One start of a member's CLI, until that process ends. Its owner calls one method at a time. */
export class MemberProcess {
  readonly pusher: MailPusher;
  readonly turns: TurnRecorder;
  readonly readOnly: boolean;
  /** What the CLI is set to. */
  choice: ModelChoice;
  /** Why the CLI has gone by itself. */
  exit: string | undefined;
  readonly #team: TeamJournal;
  readonly #member: Launched;
  readonly #wakeup: Wakeup;
  readonly #logPath: string;
  readonly #tree = newProcessTree();
  readonly #reports: Report[] = [];
  /** Set once the member's server has been seen to take its hold, which one on another host does not. */
  #checksTools = false;
  #agent: (Agent & { cwd: string }) | undefined;

  /** `wakeup` rings whenever the CLI has something to report. */
  constructor(team: TeamJournal, member: Launched, readOnly: boolean, wakeup: Wakeup) {
    this.#team = team;
    this.#member = member;
    this.#wakeup = wakeup;
    this.#logPath = logPath(team, member.name, member.run.project);
    this.readOnly = readOnly;
    this.choice = member.run;
    this.pusher = new MailPusher(team, member.name);
    this.turns = new TurnRecorder(this.write, this.pusher, (label, text) => this.log(label, text));
  }

  get isBusy(): boolean {
    return this.turns.isInTurn || this.pusher.isWaiting;
  }

  get takesMail(): boolean {
    return this.#agent?.steers === true || !this.isBusy;
  }

  readonly write: WriteAbout = (rule) =>
    this.#team.write(SYSTEM, (draft) => {
      const member = draft.state.members.get(this.#member.name);
      return isLaunched(member) && this.isOf(member) ? rule(draft, member) : undefined;
    });

  isOf({ run }: Launched): boolean {
    return run.tree?.mark === this.#tree.mark;
  }

  log(label: string, text?: string): void {
    appendLog(this.#logPath, label, text);
  }

  async start(signal: AbortSignal): Promise<void> {
    const [team, member, tree] = [this.#team, this.#member, this.#tree];
    const { token, hash } = newToken(team.name, member.name);
    await team.write(SYSTEM, (draft) => beginLaunch(draft, member, tree, hash));
    makeLogFolder(this.#logPath);
    const agent = await startMemberAgent(team, member, {
      tree,
      token,
      signal,
      readOnly: this.readOnly,
      onEvent: (event) => this.#report(event),
      askPermission: (request) => new Promise((answer) => this.#report({ type: "asked", request, answer })),
    });
    this.#agent = agent;
    void agent.exited.then((cause) => {
      this.exit = cause;
      this.#wakeup.notify();
    });
    await this.write((draft, now) => finishLaunch(draft, now, { pid: agent.pid, cwd: agent.cwd, login: agent.login }));
    const isLost = member.run.conversation !== undefined && member.run.conversation !== agent.id;
    this.log("started", `${member.run.cli} in ${agent.cwd}${isLost ? "; its earlier conversation is gone" : ""}`);
  }

  /** Records what the CLI has reported. A report that cannot be stored stays for the next try. */
  async recordReports(): Promise<void> {
    for (let report = this.#reports[0]; report; report = this.#reports[0]) {
      if (report.type === "asked") report.answer((await this.#ask(report.request)).decision);
      else await this.turns.record(report, this.#agent?.id);
      this.#reports.shift();
    }
  }

  /** Resolves to false if another route has the mail. */
  async deliver(): Promise<boolean> {
    // Codex does not restart a server that has died. Only a new process brings the tools back.
    if (this.#checksTools && !this.isBusy && !(await this.#hasTools())) {
      this.exit = "Its crewline server has ended";
      return true;
    }
    this.#checksTools ||= await this.#hasTools();
    const text = this.#agent && (await this.pusher.push(this.#agent, this.#agent.cwd));
    if (text) this.log("mail", text);
    return text !== undefined;
  }

  async setModel({ model, effort, endpoint }: ModelChoice): Promise<void> {
    await this.#agent?.setModel(model, effort);
    this.choice = { model, effort, endpoint };
  }

  /** Resolves to whether the turn has ended in time. */
  async interrupt(outcome: "interrupted" | "cut", ms: number): Promise<boolean> {
    if (!this.isBusy) return true;
    this.turns.interruption = outcome;
    let isAnswered = false;
    const answered = (): void => {
      isAnswered = true;
      this.#wakeup.notify();
    };
    this.#agent?.interrupt().then(answered, answered);
    return this.#recordUntil(() => isAnswered && !this.isBusy, ms);
  }

  /** Ends the turn and then the whole process tree, within `ms`. `farewell` first asks the model to finish. */
  async stop(ms: number, outcome: "interrupted" | "cut", farewell?: string): Promise<void> {
    if (farewell && this.isBusy && this.takesMail) {
      this.#agent?.push(randomUUID(), farewell);
      await this.#recordUntil(() => !this.isBusy, ms * SHARES.asking);
    }
    let crash: string | undefined;
    try {
      await this.interrupt(outcome, ms * SHARES.interrupting);
    } finally {
      crash = this.exit;
      await this.#agent?.stop(ms * SHARES.terminating);
    }
    await this.recordReports();
    await this.turns.end({ outcome, isDurable: outcome === "interrupted" });
    await this.pusher.drop();
    await this.write((draft, member) => noteExit(draft, member, crash));
    this.log(crash ? "crashed" : "stopped", crash);
  }

  /** For when the journal cannot be told. */
  async abandon(): Promise<void> {
    await this.#agent?.stop(0);
  }

  async #hasTools(): Promise<boolean> {
    return (await this.#team.store.held([toolsLock(this.#member.name)])).size > 0;
  }

  #report(report: Report): void {
    this.#reports.push(report);
    this.#wakeup.notify();
  }

  async #recordUntil(isDone: () => boolean, ms: number): Promise<boolean> {
    const deadline = performance.now() + ms;
    for (;;) {
      await this.recordReports();
      if (isDone()) return true;
      if (this.exit || performance.now() >= deadline) return false;
      await this.#wakeup.wait(deadline - performance.now());
    }
  }

  /** Opens the request. The decision comes later, and other reports must not wait for it. */
  async #ask({ text }: PermissionRequest): Promise<{ decision: Promise<Decision> }> {
    this.log("asks", text);
    if (this.readOnly || text.length > MAX_PERMISSION_LENGTH) {
      const feedback = await this.#team.peek(({ words }) =>
        this.readOnly ? words.readOnlyRefusal : words.tooLongToAsk,
      );
      return { decision: Promise.resolve({ approved: false, feedback }) };
    }
    const id = await this.write((draft, { name }) => requestPermission(draft, name, text));
    return { decision: id ? awaitDecision(this.#team, id) : Promise.resolve({ approved: false }) };
  }
}
