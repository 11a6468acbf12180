import type { Command } from "commander";
import { requireOperator } from "../../team/roster/lookup.ts";
import { addCommand, type Context, inTeam, interruption } from "../command.ts";
import { show } from "../output.ts";

async function trace({ session, json, options }: Context): Promise<void> {
  requireOperator(session.identity, "export a trace");
  const { exportTrace } = await import("../trace/otlp.ts");
  const spans = await exportTrace(session.team, options.follow ? interruption() : undefined);
  await show(json, { spans }, () => `Sent ${spans} spans.`);
}

export function addCommands(program: Command): void {
  addCommand(program, "console", "Watch the team in this terminal, and talk to it", ["crewline console"]).action(
    inTeam(async ({ session }) => (await import("../console/console.ts")).runConsole(program, session, interruption())),
  );

  addCommand(program, "trace", "Export the journal as OpenTelemetry spans", [
    "OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 crewline trace --follow",
  ])
    .option("-f, --follow", "keep sending spans as they end")
    .action(inTeam(trace));
}
