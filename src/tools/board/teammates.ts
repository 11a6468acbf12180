import * as z from "zod";
import { logPath } from "../../agents/logs.ts";
import { readTranscript } from "../../agents/transcript.ts";
import { loadVendors } from "../../agents/vendors/index.ts";
import { findMember, requireOperator } from "../../team/roster/lookup.ts";
import { unique } from "../../team/text.ts";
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
  description: "The kinds of CLI that a teammate can be launched with, the team's own first.",
  input: z.strictObject({}),
  scope: "operator",
  async run({ session }) {
    const own = await session.read(({ state }) => Object.keys(state.settings.clis));
    return unique([...own, ...(await loadVendors()).keys()]);
  },
});
