import type { TeamJournal } from "../journal/team-journal.ts";
import type { Launched } from "../team/runs/state.ts";
import { listOf } from "../team/text.ts";
import { openCheckout } from "./checkout.ts";
import { diffOf } from "./commits.ts";
import { git, statusOf } from "./git.ts";
import { withContents } from "./landing/contents.ts";
import { siteOf } from "./landing/site.ts";

/** The unlanded work in a member's folder, as text. Of the shared folder's new files it gives only the names. */
export async function describeEdits(team: TeamJournal, member: Launched): Promise<string> {
  if (member.run.isolation) {
    const place = await siteOf(team, member);
    return withContents(
      place,
      () => ({}),
      (contents) => diffOf(place.project.root, contents),
    );
  }
  const { root } = await openCheckout(member.run.cwd);
  const { untracked } = await statusOf(root, "normal");
  const flags = ["--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all"];
  const diff = await git(root, ["diff", ...flags, "HEAD", "--"]);
  return [untracked.length > 0 && `New: ${listOf(untracked, 50)}`, diff].filter(Boolean).join("\n");
}
