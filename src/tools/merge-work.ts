import * as z from "zod";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { listOf } from "../team/text.ts";
import { defineTool } from "./tool.ts";

export const mergeWork = defineTool({
  name: "merge_work",
  description: "Merge a teammate's worktree branch into your checkout. A conflict changes nothing.",
  input: z.strictObject({ name: text(LIMITS.name) }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { name }) {
    session.requireHost("merge a branch");
    const members = await import("../worktrees/members.ts");
    const merged = await members.mergeWork(session.team, session.cwd, name);
    const { member, into, commit, files } = merged;
    if (files.length > 0) await session.write((draft) => draft.emit({ type: "work.merged", member, into, commit }));
    return merged;
  },
  text: ({ member, branch, into, commit, files, uncommitted, withheld, removed }) =>
    [
      files.length > 0
        ? `Merged ${branch} into ${into} (${commit.slice(0, 8)}): ${listOf(files)}.`
        : `${branch} has nothing new for ${into}.`,
      withheld.length > 0
        ? `Left out: the work on ${listOf(withheld)}, which has yet to pass its review or check.`
        : uncommitted.length > 0 &&
          `Left out, as ${member} is still at work: ${listOf(uncommitted)}. Merge again later.`,
      removed && "Its worktree and branch are removed.",
    ]
      .filter(Boolean)
      .join("\n"),
});
