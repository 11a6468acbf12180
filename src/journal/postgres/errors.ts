import { DatabaseError } from "pg";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { withoutPassword } from "./url.ts";

/** A failure of the driver, the network or the server. It keeps nothing of the original that could hold a password. */
export class Failure extends Error {
  /** A SQLSTATE, a system error's code, or empty. */
  readonly code: string;
  /** Whether the connection broke, as opposed to being refused by the server or over its certificate. Trying again may help. */
  readonly isOutage: boolean;

  constructor(error: unknown) {
    super(messageOf(error instanceof AggregateError ? error.errors[0] : error));
    this.code = error instanceof Error && "code" in error ? String(error.code) : "";
    this.isOutage =
      error instanceof DatabaseError
        ? /^(08|57P0[1235]|25P03|53300)/.test(this.code) || error.severity === "PANIC"
        : /^(E[A-Z]+|EAI_AGAIN|)$/.test(this.code) && !/SSL/.test(this.message);
  }
}

/** For the `catch` of each call into the driver, so that its errors can be told from a rule's. */
export function fail(error: unknown): never {
  throw error instanceof Refusal || error instanceof Failure ? error : new Failure(error);
}

export function isOutage(error: unknown): boolean {
  return error instanceof Failure && error.isOutage;
}

export function isLockTimeout(error: unknown): boolean {
  return error instanceof Failure && error.code === "55P03";
}

/** Says what a failure means for the journal at `url`. Anything else passes through. */
export function explain(error: unknown, url: string): unknown {
  if (!(error instanceof Failure)) return error;
  const { code } = error;
  const detail = `${withoutPassword(url)} (${error.message})`;
  if (error.isOutage) {
    return new Refusal("JOURNAL_UNREACHABLE", `Cannot reach ${detail}.`, "Check the server and the network.");
  }
  if (isLockTimeout(error)) {
    return new Refusal("JOURNAL_BUSY", `Another client keeps ${detail} locked.`, "End that client, then try again.");
  }
  if (/^(28|42501)/.test(code)) {
    return new Refusal("JOURNAL_DENIED", `No access to ${detail}.`, "Check the user, its password and its rights.");
  }
  if (code === "3D000") return new Refusal("JOURNAL_MISSING", `Cannot open ${detail}.`, "Make it with createdb.");
  if (code === "53100") return new Refusal("JOURNAL_FULL", `There is no room left for ${detail}.`, "Free some space.");
  if (code === "25006") return new Refusal("JOURNAL_READ_ONLY", `Cannot write to ${detail}.`, "Name the primary.");
  const isTls = /SSL|certificate/.test(error.message);
  const nextStep = isTls ? "Check sslmode and sslrootcert." : "It needs PostgreSQL 14 or later, in UTF-8; see its log.";
  return new Refusal("JOURNAL_IO", `Cannot use ${detail}.`, nextStep);
}
