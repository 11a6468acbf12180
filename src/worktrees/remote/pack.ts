// Git's objects as text, in pieces that fit between two heartbeats of a slow link.
import { Refusal } from "../../team/refusal.ts";
import { git } from "../git.ts";

const PIECE_CHARACTERS = 256 * 1_024;
const MAX_MEGABYTES = 128;
const MAX_PIECES = (MAX_MEGABYTES * 1_024 * 1_024 * 4) / 3 / PIECE_CHARACTERS;

export function requireFits(pieces: readonly string[]): void {
  if (pieces.length <= MAX_PIECES) return;
  const nextStep = "Delete large new files, or run `git fetch` in the checkout on that host so that it lacks less.";
  throw new Refusal("LIMIT_EXCEEDED", `More than ${MAX_MEGABYTES} MB would have to cross the link.`, nextStep);
}

/** Packs the commits and trees in `wanted`, less what the other side has along with the commits `theirs`. */
export async function pack(root: string, wanted: readonly string[], theirs: readonly string[]): Promise<string[]> {
  const asked = theirs.map((commit) => `${commit}\n`).join("");
  const found = await git(root, ["cat-file", "--batch-check=%(objectname)"], { input: asked });
  const shared = found.split("\n").filter((line) => /^\w+$/.test(line));
  // A bare tree has no history, so git would not otherwise see that most of its files are there already.
  const unwanted = [...shared, ...shared.slice(0, 1).map((commit) => `${commit}^{tree}`)];
  const input = `${[...wanted, "--not", ...unwanted].join("\n")}\n`;
  const data = await git(root, ["pack-objects", "--revs", "--stdout", "--quiet"], { input, encoding: "base64" });
  const pieces = Array.from({ length: Math.ceil(data.length / PIECE_CHARACTERS) }, (_, index) =>
    data.slice(index * PIECE_CHARACTERS, (index + 1) * PIECE_CHARACTERS),
  );
  requireFits(pieces);
  return pieces;
}

/** Refuses objects that are malformed, that name a path such as `.git`, or that point at missing ones. */
export async function unpack(root: string, pieces: readonly string[]): Promise<void> {
  await git(root, ["unpack-objects", "--strict", "-q"], { input: Buffer.from(pieces.join(""), "base64") });
}
