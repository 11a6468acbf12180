import { Draft, NotRecalled } from "../../src/team/draft.ts";
import type { TeamEvent } from "../../src/team/events.ts";
import type { Member } from "../../src/team/roster/state.ts";
import { settle } from "../../src/team/settle.ts";
import { evolve, initialState } from "../../src/team/state.ts";
import { subjectsOf } from "../../src/team/subjects.ts";

export function replay(events: readonly TeamEvent[], state = initialState()) {
  for (const event of events) evolve(state, event);
  return state;
}

/** The pure rules over a list of events, for property tests and for rules that need a clock. */
export class MemoryTeam {
  events: TeamEvent[] = [];
  state = initialState();
  now = Date.UTC(2027, 0, 1);

  write<T>(actor: string, decide: (draft: Draft, me: Member) => T): T {
    const recalled = new Map<string, TeamEvent[]>();
    for (;;) {
      const draft = new Draft(this.state, this.now, recalled, actor);
      try {
        const result = decide(draft, this.state.members.get(actor));
        settle(draft);
        this.events.push(...JSON.parse(JSON.stringify(draft.events)));
        return result;
      } catch (error) {
        if (draft.events.length > 0) this.state = replay(this.events);
        if (!(error instanceof NotRecalled)) throw error;
        for (const subject of error.subjects) {
          recalled.set(
            subject,
            this.events.filter((event) => subjectsOf(event).includes(subject)),
          );
        }
      }
    }
  }
}
