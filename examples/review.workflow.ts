// Has Claude Code and Codex each review every changed file, and keeps the findings that the other one confirms.
//
//   crewline run examples/review.workflow.ts [BASE]
import { execFileSync } from "node:child_process";
import type { WorkflowContext } from "crewline";
import { z } from "zod";

const Review = z.object({ findings: z.array(z.object({ line: z.int(), problem: z.string() })) });
const Verdict = z.object({ real: z.boolean(), reason: z.string() });

const RIVALS = [
  { reviewer: "claude", checker: "codex" },
  { reviewer: "codex", checker: "claude" },
];

function gitDiff(...args: string[]): string {
  return execFileSync("git", ["--literal-pathspecs", "diff", "--relative", ...args], { encoding: "utf8" });
}

export default async function ({ agent, parallel, pipeline, log, args }: WorkflowContext) {
  const [base = "HEAD"] = args;
  const files = gitDiff("--name-only", "-z", base, "--").split("\0").filter(Boolean);
  log(`${files.length} files differ from ${base}`);

  // The diff is in the prompt, so a resumed run reviews a file again only if it has changed.
  const jobs = files.flatMap((file) => RIVALS.map((rivals) => ({ file, diff: gitDiff(base, "--", file), ...rivals })));
  const checked = await pipeline(
    jobs,
    ({ file, diff, reviewer }) =>
      agent(`Review this change to ${file} for bugs. Edit nothing.\n\n${diff}`, {
        cli: reviewer,
        schema: Review,
        label: `${file} by ${reviewer}`,
        phase: "Review",
      }),
    ({ findings }, { file, diff, reviewer, checker }) =>
      parallel(
        findings.map(({ line, problem }) => async () => {
          const claim = `A reviewer says of ${file}, line ${line}: ${problem}`;
          const verdict = await agent(`${claim}\nIs that a real bug? Edit nothing.\n\n${diff}`, {
            cli: checker,
            schema: Verdict,
            label: `${file}:${line}`,
            phase: "Check",
          });
          return verdict.real ? [{ file, line, problem, found_by: reviewer, confirmed_by: checker }] : [];
        }),
      ),
  );
  return checked.flat(2);
}
