import type { TeamJournal } from "../journal/team-journal.ts";
import type { View } from "../team/draft.ts";
import { expirePermission } from "../team/requests/permissions.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { subject } from "../team/subjects.ts";
import type { Decision } from "./drivers/driver.ts";

function decisionOn(view: View, id: string): Decision | undefined {
  if (view.state.requests.has(id)) return undefined;
  const [closing] = view.history(subject.request(id));
  return closing?.type === "request.decided" ? closing : { approved: false };
}

/** Waits for an operator's answer to an open request. No answer in time is a denial. */
export async function awaitDecision(team: TeamJournal, id: string): Promise<Decision> {
  const seconds = await team.peek(({ state }) => state.settings.approval_timeout_s);
  const look = (): Promise<Decision | undefined> => team.read((view) => decisionOn(view, id));
  const decision = await team.until(look, AbortSignal.timeout(seconds * 1_000));
  if (decision) return decision;
  await team.write(SYSTEM, (draft) => expirePermission(draft, id));
  return (await look()) ?? { approved: false };
}
