/**
 * An expected "no". It has a stable code, says why and what to do next, and means that nothing was written
 * (but for OUTCOME_UNKNOWN, when a link to PostgreSQL broke in mid-commit).
 */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: `TEAM_${string}`;
  /** The part of the input that it is about, which lets a file reader point at the line. */
  path?: readonly PropertyKey[];

  constructor(code: Uppercase<string>, cause: string, nextStep: string) {
    super(`TEAM_${code}: ${cause} ${nextStep}`);
    this.code = `TEAM_${code}`;
  }

  /** Says that it is about the input at `path`, or about the part of that which it already names. */
  within(path: readonly PropertyKey[]): this {
    this.path = [...path, ...(this.path ?? [])];
    return this;
  }

  at(place: string): this {
    this.message = this.message.replace(": ", () => `: ${place}: `);
    return this;
  }
}

/** Runs a check of the input at `path`. */
export function concerning<T>(path: readonly PropertyKey[], check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof Refusal ? error.within(path) : error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
