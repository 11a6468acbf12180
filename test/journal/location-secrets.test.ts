import { expect, test } from "vitest";
import { locateJournal } from "../../src/journal/location.ts";

test.each(["crew:hunter2@db/crew", "postgres:/crew:hunter2@db/crew", "postgress//crew:hunter2@db"])(
  "the mistyped URL %s does not become a path with the password in it",
  (named) => expect(() => locateJournal(named, "/project")).toThrow(/^TEAM_INVALID_CONFIG(?!.*hunter2)/),
);

test.each(["C:\\Users\\me@work\\journal.db", "/home/me@work/12:00.db", "postgres.db"])("%s is a path", (named) =>
  expect(locateJournal(named, "/project")).toContain(named),
);
