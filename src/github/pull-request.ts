import { Refusal } from "../team/refusal.ts";
import type { Repository } from "./gh.ts";

const [START, END] = ["<!-- crewline -->", "<!-- /crewline -->"];
/** GitHub takes 65,536 characters, and some are left for what people add. */
const MAX_REPORT = 60_000;

export interface PullRequest {
  number: number;
  html_url: string;
  state: "open" | "closed";
  body: string | null;
  head: { sha: string };
}

/** The open pull request from `owner:branch`. More commits on a closed one would reach nobody, so that is refused. */
export async function findPullRequest(repository: Repository, head: string): Promise<PullRequest | undefined> {
  const all = await repository.get<PullRequest[]>(`pulls?state=all&head=${encodeURIComponent(head)}`);
  const found = all.find(({ state }) => state === "open") ?? all[0];
  if (found?.state !== "closed") return found;
  const nextStep = "Reopen it, or pull the base branch and name a new --branch.";
  throw new Refusal("PULL_REQUEST_CLOSED", `${found.html_url} is closed, so nothing was pushed.`, nextStep);
}

/** A body with the report in it. What people have written around an earlier report stays. */
export function bodyWith(report: string, earlier = ""): string {
  const kept = report.length > MAX_REPORT ? `${report.slice(0, report.lastIndexOf("\n", MAX_REPORT))}\n\n…` : report;
  const [from, to] = [earlier.indexOf(START), earlier.indexOf(END)];
  const [before, after] =
    from >= 0 && to > from ? [earlier.slice(0, from), earlier.slice(to + END.length)] : [`${earlier}\n\n`, ""];
  return `${before}${START}\n${kept}\n${END}${after}`.trim();
}
