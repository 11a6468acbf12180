import { whyNoSandbox } from "../../process/sandbox/index.ts";
import { openUnseated } from "../../tools/session.ts";
import type { Finding } from "./finding.ts";

/** Having no sandbox is worth a warning only to a team that would run something in it. */
export async function checkSandbox(teamName: string | undefined): Promise<Finding> {
  const check = "Sandbox";
  const { team } = await openUnseated({ team: teamName });
  const settings = await team.read(({ state }) => state.settings).finally(() => team.close());
  if (!settings.check_sandbox) return { check, status: "ok", detail: "Turned off by check_sandbox" };
  const missing = await whyNoSandbox();
  if (!missing) return { check, status: "ok", detail: "The check, the set-up and hooks are confined" };
  const status = settings.check_command || settings.setup_command ? "warn" : "ok";
  return { check, status, detail: `None for the check, the set-up and hooks: ${missing.cause}`, fix: missing.fix };
}
