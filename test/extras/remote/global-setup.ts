import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres.ts";

/** With `postgresUrl` provided, each test's project gets a database of its own instead of a SQLite file. */
export default async function setUp(project: TestProject) {
  const postgres = await startPostgres();
  project.provide("postgresUrl" as never, postgres.url as never);
  return postgres.stop;
}
