/** An expected "no". It has a stable code, says why and what to do next, and means that nothing was written. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: `TEAM_${string}`;

  constructor(code: Uppercase<string>, cause: string, nextStep: string) {
    super(`TEAM_${code}: ${cause} ${nextStep}`);
    this.code = `TEAM_${code}`;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
