import fc from "fast-check";
import { expect, test } from "vitest";
import { json } from "../../src/setup/settings/json.ts";

const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* a, } */ ", " // b, ]\n");
const item = fc.tuple(gap, fc.constantFrom("1", '"x,"', "[1, 2]", '{"a": {}}'), gap);
const list = fc.record({ items: fc.array(item, { minLength: 1, maxLength: 4 }), comma: fc.boolean(), end: gap });
const lists = list.map(({ items, comma, end }) => `[${items.map((parts) => parts.join(""))}${comma ? "," : ""}${end}]`);
const commentsIn = (text: string) => text.match(/\/\* a, } \*\/|\/\/ b, ]/g);
const SEEDED = { seed: 1, numRuns: 500 };

test("adding an item and removing it restores the text, whatever its layout", () => {
  fc.assert(
    fc.property(lists, (text) => {
      const added = json.put(text, [0], "new");
      expect(json.parse(added)).toEqual(["new", ...json.parse(text)]);
      expect(json.remove(added, [0])).toBe(text);
    }),
    SEEDED,
  );
});

test("removing any item keeps the others and every comment", () => {
  fc.assert(
    fc.property(lists, fc.nat(), (text, pick) => {
      const items = json.parse(text);
      const removed = json.remove(text, [pick % items.length]);
      expect(json.parse(removed)).toEqual(items.toSpliced(pick % items.length, 1));
      expect(commentsIn(removed)).toEqual(commentsIn(text));
    }),
    SEEDED,
  );
});
