import { growth, type Specimen, specimen } from "../matrix/matrix.ts";
import { EMPTY, type Shape } from "../products/seed.ts";
import type { Bench, Row } from "../section.ts";

/** Grows a small team in one direction at a time. The history section does the same for a long journal. */
export default async function scaling(bench: Bench): Promise<Row[]> {
  const pairs: [Specimen, Specimen][] = [];
  async function grow(from: Specimen, name: string, change: Partial<Shape>): Promise<Specimen> {
    const grown = await specimen(bench.sandbox, name, { ...from.shape, ...change });
    pairs.push([from, grown]);
    return grown;
  }
  const small = await specimen(bench.sandbox, "Small team", { ...EMPTY, tasks: 10, unread: 1 });
  await grow(small, "16 members", { members: 16 });
  await grow(small, "64 KB messages", { messageBytes: 65_536 });
  await grow(await grow(small, "1,000 unread", { unread: 1000 }), "10,000 unread", { unread: 10_000 });
  const chain = await grow(small, "Chain of 256", { tasks: 256 });
  await grow(chain, "Chain of 2,560", { tasks: 2560 });
  const dense = await grow(chain, "Dense 256", { prerequisites: 50 });
  await grow(dense, "Dense 2,560", { tasks: 2560 });
  return growth(bench, pairs);
}
