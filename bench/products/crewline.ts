import { join } from "node:path";
import { type Command, commandIn, run, type Sandbox } from "../sandbox.ts";
import { MESSAGE } from "../workloads.ts";
import { type MailSeat, type Team, TITLE } from "./product.ts";

const LAUNCHER = join(import.meta.dirname, "../../bin/crewline.js");

/** A Crewline team, reached only through the built command. */
export class Crewline implements Team<MailSeat> {
  readonly home: string;
  readonly journal: string;
  name = "main";
  /** The copy of Crewline to run. */
  launcher = LAUNCHER;
  /** Further variables for each of its processes. */
  env: Record<string, string> = {};
  readonly #sandbox: Sandbox;
  readonly #descriptors = new Map<string, Promise<string>>();

  /** `journal` is a path or URL; by default, a new file. */
  constructor(sandbox: Sandbox, journal?: string) {
    this.#sandbox = sandbox;
    this.home = sandbox.folder();
    this.journal = journal ?? join(this.home, "journal.db");
  }

  static async open(
    sandbox: Sandbox,
    settings: Record<string, number | string> = {},
    journal?: string,
  ): Promise<Crewline> {
    const team = new Crewline(sandbox, journal);
    await team.cli("init", ...Object.entries(settings).flatMap(([name, value]) => ["--set", `${name}=${value}`]));
    return team;
  }

  /** `crewline ARGS` as the person, or as the member whose descriptor is given. */
  command(args: string[], descriptor?: string): Command {
    const env = {
      ...this.env,
      CREWLINE_JOURNAL: this.journal,
      CREWLINE_TEAM: this.name,
      ...(descriptor && { CREWLINE_TEAM_JOIN: descriptor }),
    };
    return commandIn(this.home, [process.execPath, this.launcher, ...args], env);
  }

  cli(...args: string[]): Promise<string> {
    return run(this.command(args));
  }

  /** Invites the member on first use. */
  descriptor(member: string): Promise<string> {
    const descriptor = this.#descriptors.get(member) ?? this.cli("invite", member);
    this.#descriptors.set(member, descriptor);
    return descriptor;
  }

  async server(member: string): Promise<Command> {
    return this.command(["mcp"], await this.descriptor(member));
  }

  async join(member: string): Promise<MailSeat> {
    const server = await this.#sandbox.connect(await this.server(member));
    await server.call("list_members");
    return {
      server,
      async create() {
        const created = await server.call("create_task", { tasks: [{ title: TITLE, content: MESSAGE }] });
        return String(/task-\d+/.exec(created));
      },
      claim: (task_id) => server.call("claim_task", { task_id }),
      complete: (task_id) => server.call("claim_task", { task_id, status: "completed", note: "Done." }),
      send: (to, content) => server.call("send_message", { to, content }),
      wait: () => server.call("wait_for_change", { timeout_s: 30 }),
    };
  }
}
