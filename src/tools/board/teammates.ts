import * as z from "zod";
import { installedKinds } from "../../agents/installed.ts";
import { logPath } from "../../agents/logs.ts";
import { readTranscript } from "../../agents/transcript.ts";
import { findMember, requireOperator } from "../../team/roster/lookup.ts";
import { defineQuery } from "./query.ts";

export const showTranscript = defineQuery({
  name: "show_transcript",
  description: "The last bytes of what a launched teammate was told, said and did. A member sees only its own.",
  input: z.strictObject({ member: z.string(), bytes: z.int().min(1) }),
  scope: "member",
  async run({ session }, { member: name, bytes }) {
    const member = await session.read(({ state }, me) => {
      if (name !== me.name) requireOperator(me, "read a teammate's transcript");
      return findMember(state, name);
    });
    return readTranscript(logPath(session.team, member.name, member.run?.project), bytes);
  },
});

export const listKinds = defineQuery({
  name: "list_kinds",
  description: "The kinds of CLI that are installed, and so can be launched.",
  input: z.strictObject({}),
  scope: "operator",
  run: async ({ session }) => installedKinds(await session.read(({ state }) => state.settings), session.cwd),
});
