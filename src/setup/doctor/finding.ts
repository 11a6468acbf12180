import { messageOf, Refusal } from "../../team/refusal.ts";

export interface Finding {
  check: string;
  /** A warning is something that works less well than it could. Only a failure fails the run. */
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export type Verdict = string | Omit<Finding, "check">;

/** Runs one check. A refusal names its own fix; any other error gets `fix`. */
export async function examine(check: string, fix: string, look: () => Verdict | Promise<Verdict>): Promise<Finding> {
  try {
    const verdict = await look();
    return typeof verdict === "string" ? { check, status: "ok", detail: verdict } : { check, ...verdict };
  } catch (error) {
    const detail = messageOf(error).split("\n")[0] ?? "";
    return { check, status: "fail", detail, ...(!(error instanceof Refusal || detail.startsWith("TEAM_")) && { fix }) };
  }
}
