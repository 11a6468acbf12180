import type { TeamJournal } from "../journal/team-journal.ts";
import { addUsage, NO_USAGE, type Usage } from "../team/runs/state.ts";
import type { AgentEvent } from "./drivers/driver.ts";

/** The meters in this process that hold usage which is not in the journal yet. */
const running = new Set<Meter>();

/** Adds up one agent's usage until it is written to the journal, so that budgets can count it in mid-turn. */
export class Meter {
  /** The size of the agent's context, if its CLI has said. */
  contextTokens: number | undefined;
  readonly #team: TeamJournal;
  #reported = NO_USAGE;
  #estimate = 0;

  constructor(team: TeamJournal) {
    this.#team = team;
  }

  /** The unrecorded usage of all the team's agents that this process runs. */
  static spentBy(team: TeamJournal): Usage {
    const meters = [...running].filter((meter) => meter.#team === team);
    return meters.map(({ spent }) => spent).reduce(addUsage, NO_USAGE);
  }

  get spent(): Usage {
    return addUsage(this.#reported, { ...NO_USAGE, input_tokens: this.#estimate });
  }

  read(event: AgentEvent): void {
    if (event.type === "context") {
      this.contextTokens = event.tokens;
      this.#estimate = event.unreported ?? 0;
    } else if (event.type === "usage") {
      this.#reported = addUsage(this.#reported, event.usage);
      this.#estimate = 0;
    } else return;
    running.add(this);
  }

  /** Returns what was spent, for the caller to record, and starts again from nothing. */
  take(): Usage {
    const { spent } = this;
    this.#reported = NO_USAGE;
    this.#estimate = 0;
    running.delete(this);
    return spent;
  }
}
