import { afterAll, beforeAll } from "vitest";
import { createProject } from "../../support/project.ts";
import { type Postgres, startPostgres } from "./postgres.ts";

/** One server for a test file. The result makes a project whose journal is a new database there. */
export function withPostgres(options?: Parameters<typeof startPostgres>[0]) {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres(options);
  });
  afterAll(() => postgres.stop());
  return async () => {
    const project = createProject();
    const journal = await postgres.newDatabase();
    project.env.CREWLINE_JOURNAL = journal;
    return { project, journal, postgres };
  };
}
