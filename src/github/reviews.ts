// Only GraphQL says whether a thread is resolved. It also says who can push, which REST keeps from the owner of a fork.
import { excerpt, unique } from "../team/text.ts";
import { type Feedback, QUOTED_CHARACTERS } from "./feedback.ts";
import type { Repository } from "./gh.ts";

const REMARK = "fullDatabaseId author { login } body";
const STANDING = "state authorCanPushToRepository";
const REVIEW = `${REMARK} ${STANDING}`;
const THREAD = `isResolved isOutdated path line comments(last: 50) { nodes { ${REMARK} diffHunk pullRequestReview { ${STANDING} } } }`;

interface Remark {
  fullDatabaseId: string;
  author: { login: string } | null;
  body: string;
}

interface Standing {
  state: "PENDING" | "COMMENTED" | "CHANGES_REQUESTED" | "APPROVED" | "DISMISSED";
  authorCanPushToRepository: boolean;
}

interface Thread {
  isResolved: boolean;
  isOutdated: boolean;
  path: string;
  line: number | null;
  comments: { nodes: (Remark & { diffHunk: string; pullRequestReview: Standing | null })[] };
}

/** A review's own text, or a thread on a file. */
interface Discussion {
  remarks: (Remark & Partial<Standing>)[];
  file?: string;
  line?: number | null;
  diff?: string;
}

function authorOf({ author }: Remark): string {
  return author?.login ?? "ghost";
}

/** An approval withdraws what its author asked for in earlier reviews. */
function openReviews(reviews: readonly (Remark & Standing)[]): Discussion[] {
  const approvals = new Map(
    reviews.flatMap((each, index) => (each.state === "APPROVED" ? [[authorOf(each), index]] : [])),
  );
  return reviews
    .filter((each, index) => each.state !== "DISMISSED" && index > (approvals.get(authorOf(each)) ?? -1))
    .map((review) => ({ remarks: [review] }));
}

function openThreads(threads: readonly Thread[]): Discussion[] {
  return threads
    .filter(({ isResolved, isOutdated }) => !isResolved && !isOutdated)
    .map(({ path, line, comments: { nodes } }) => ({
      remarks: nodes.map((comment) => ({ ...comment, ...comment.pullRequestReview })),
      file: path,
      line,
      diff: nodes[0]?.diffHunk,
    }));
}

/** A discussion is named by its last remark, so a reply makes a new task. */
function feedbackFrom({ remarks, file, line, diff = "" }: Discussion): Feedback[] {
  const counted = remarks.filter(({ authorCanPushToRepository }) => authorCanPushToRepository);
  const last = counted.at(-1);
  if (!last) return [];
  const said = counted.map((remark) => `${authorOf(remark)}: ${remark.body}`).join("\n\n");
  const describe: Feedback["describe"] = async (words) => ({
    title: words.addressReviewTitle(excerpt(last.body, 60)),
    content: words.addressReview(
      [file, line].filter(Boolean).join(":"),
      said.slice(-QUOTED_CHARACTERS),
      diff.split("\n").slice(-12).join("\n").slice(-1_000),
    ),
  });
  return [{ task_id: `${file ? "comment" : "review"}-${last.fullDatabaseId}`, file, describe }];
}

/** What people who can write to the repository still ask for, and the names of the others who have asked. */
export async function reviewsOf(
  repository: Repository,
  number: number,
): Promise<{ comments: Feedback[]; ignored: string[] }> {
  const discussions = [
    ...openReviews(await repository.ofPullRequest(number, "reviews", REVIEW)),
    ...openThreads(await repository.ofPullRequest(number, "reviewThreads", THREAD)),
  ].map(({ remarks, ...place }) => ({
    ...place,
    // The person is shown the drafts of their own review.
    remarks: remarks.filter(({ state, body }) => state !== "PENDING" && body.trim()),
  }));
  const others = discussions.flatMap(({ remarks }) => remarks.filter((each) => !each.authorCanPushToRepository));
  return { comments: discussions.flatMap(feedbackFrom), ignored: unique(others.map(authorOf)) };
}
