import type { Crewline } from "../products/crewline.ts";
import { callOverHttp, serve } from "../products/http.ts";
import { run, type Sandbox } from "../sandbox.ts";
import type { Request } from "./operations.ts";

/** Makes a request, and rejects if it is refused. */
export type Door = (request: Request) => Promise<unknown>;

async function forBoth(open: (member: string) => Promise<Door>): Promise<Door> {
  const [lead, alice] = [await open("lead"), await open("alice")];
  return (request) => (request.by ? alice : lead)(request);
}

/** Every way into a team. */
export const DOORS = {
  MCP: (team) =>
    forBoth(async (member) => {
      const { server } = await team.join(member);
      return ({ tool, args }) => server.call(tool, args);
    }),
  CLI: (team) =>
    forBoth(async (member) => {
      const descriptor = await team.descriptor(member);
      return ({ cli = [] }) => run(team.command([...cli, "--json"], descriptor));
    }),
  async HTTP(team, sandbox) {
    const url = await serve(team, sandbox);
    return forBoth(async (member) => {
      const { token } = JSON.parse(await team.descriptor(member));
      return ({ tool, args }) => callOverHttp(url, token, tool, args);
    });
  },
  library: (team, sandbox) =>
    forBoth(async (member) => {
      const { openTeam } = await import(new URL("../../dist/index.js", import.meta.url).href);
      const methods = await openTeam({ descriptor: await team.descriptor(member) });
      sandbox.onClose(() => methods.close());
      return ({ tool, args }) => methods[tool.replace(/_(.)/g, (_, letter) => letter.toUpperCase())](args);
    }),
} satisfies Record<string, (team: Crewline, sandbox: Sandbox) => Promise<Door>>;

export type DoorName = keyof typeof DOORS;
