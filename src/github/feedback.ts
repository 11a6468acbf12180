import type { Catalogue } from "../team/language/index.ts";

/** The most of a log or a discussion that a task quotes. */
export const QUOTED_CHARACTERS = 6_000;

/** Something on a pull request that asks for a fix. Its task's id is made from it, so it becomes a task only once. */
export interface Feedback {
  task_id: string;
  file?: string;
  /** It may take more requests, so it is asked for only when the feedback is new. */
  describe(words: Catalogue): Promise<{ title: string; content: string }>;
}
