import { DEFAULT_TEAM } from "../journal/location.ts";

/** Prints a run's progress line by line, each step with how far its phase has come: `[Review 3/8] done a.ts`. */
export class Progress {
  readonly say: (line: string) => void;
  readonly #phases = new Map<string, { done: number; known: number }>();

  constructor(say: (line: string) => void) {
    this.say = say;
  }

  count(phase: string, what: "done" | "known"): void {
    const counts = this.#phases.get(phase) ?? { done: 0, known: 0 };
    counts[what]++;
    this.#phases.set(phase, counts);
  }

  step(
    { phase, label }: { phase: string; label: string },
    verb: string,
    ...details: (string | false | undefined)[]
  ): void {
    const { done = 0, known = 0 } = this.#phases.get(phase) ?? {};
    const detail = details.filter(Boolean).join(", ");
    this.say(`[${phase && `${phase} `}${done}/${known}] ${verb.padEnd(7)} ${label}${detail && ` (${detail})`}`);
  }

  /** The text is indented, so that it cannot pose as a line of progress. */
  request(text: string, answer: string, team: string): void {
    const command = `crewline approve ${answer}${team === DEFAULT_TEAM ? "" : ` --team ${team}`}`;
    this.say(`${text.replace(/^/gm, "  | ")}\n  Answer on the board, or with: ${command} (--reject says no)`);
  }
}
