import * as z from "zod";
import { loadVendors } from "../agents/vendors/index.ts";
import { descriptorFor, newToken } from "../journal/descriptor.ts";
import { LIMITS } from "../team/limits.ts";
import { text } from "../team/parse.ts";
import { requirePerson } from "../team/roster/lookup.ts";
import * as roster from "../team/roster/rules.ts";
import { USER } from "../team/roster/state.ts";
import { configureWorkers } from "../team/schedule/workers.ts";
import { listOf } from "../team/text.ts";
import { defineTool } from "./tool.ts";

// Operations for people and programs. No model is offered them.

export const configure = defineTool({
  name: "configure",
  description: "Create the team, or change its settings.",
  input: z.strictObject({ settings: z.record(z.string(), z.unknown()).default({}) }),
  scope: "operator",
  effect: "acts",
  async run({ session }, args) {
    const [rules, { checkKind }] = await Promise.all([import("../team/configure.ts"), import("../agents/kinds.ts")]);
    const vendors = await loadVendors();
    const { planWorkers } = await import("./workers.ts");
    const { project, launches } = await planWorkers(session, rules.parseChanges(args.settings));
    const result = await session.write((draft, me) => {
      // Settings name commands that get run, and hold the budgets that bind the lead.
      if (Object.keys(args.settings).length > 0) requirePerson(me, "change settings");
      const settings = rules.configure(draft, args.settings);
      for (const kind of Object.keys(settings.clis)) checkKind(vendors, settings, kind);
      if (me.name === USER) configureWorkers(draft, project, launches);
      return { team: session.team.name, journal: session.team.backend.address, settings };
    });
    const { unconfinedNotice } = await import("../process/sandbox/index.ts");
    return { ...result, warning: await unconfinedNotice(result.settings, args.settings) };
  },
  text: ({ team, journal, warning }) => `Team ${team} is ready in ${journal}${warning ? `\n${warning}` : ""}`,
});

export const invite = defineTool({
  name: "invite",
  description: "Add a member and make its descriptor. Any earlier descriptor of that member stops working.",
  input: z.strictObject({
    name: z.string(),
    scope: z.enum(["member", "operator"]).optional(),
    human: z.boolean().optional(),
    plan_first: z.boolean().optional(),
    description: text(LIMITS.description).optional(),
  }),
  scope: "operator",
  effect: "acts",
  async run({ session }, { name, ...profile }) {
    const { token, hash } = newToken(session.team.name, name);
    const member = await session.write((draft, me) => {
      if (profile.human || draft.state.members.get(name)?.human) requirePerson(me, "invite a person");
      // With such a descriptor, the agent could review or approve its own work.
      if (session.isAgentsShell && roster.wouldEmpower(draft.state, name, profile)) {
        requirePerson(me, "invite an operator, a reviewer or someone who is in the team");
      }
      return roster.invite(draft, name, profile, hash);
    });
    return descriptorFor(session.team, member, token);
  },
  text: (descriptor) => JSON.stringify(descriptor),
});

export const revoke = defineTool({
  name: "revoke",
  description: "End a member's descriptor or seat, and put its tasks back on the board.",
  input: z.strictObject({ name: text(LIMITS.name) }),
  scope: "operator",
  effect: "acts",
  run: ({ session }, { name }) =>
    session.write((draft, me) => {
      if (draft.state.members.get(name)?.human) requirePerson(me, "revoke a person");
      return roster.revoke(draft, name);
    }),
  text: ({ member, released }) => `Revoked ${member}.${released.length > 0 ? ` Released ${listOf(released)}.` : ""}`,
});
