import type { Crewline } from "../products/crewline.ts";
import { run, type Sandbox } from "../sandbox.ts";
import type { Member, Request } from "./operations.ts";

/** Makes a request as one member, and rejects if it is refused. */
export type Door = (request: Request) => Promise<unknown>;

/** Every way into a team. */
export const DOORS: Record<string, (team: Crewline, member: Member, sandbox: Sandbox) => Promise<Door>> = {
  async MCP(team, member) {
    const { server } = await team.join(member);
    return ({ tool, args }) => server.call(tool, args);
  },
  async CLI(team, member) {
    const descriptor = await team.descriptor(member);
    return ({ cli }) => run(team.command(["--json", ...cli], descriptor));
  },
};
