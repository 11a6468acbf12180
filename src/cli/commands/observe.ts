import type { Command } from "commander";
import { readLog } from "../../tools/log.ts";
import { callTool, requireScope } from "../../tools/tool.ts";
import { addCommand, type Context, inTeam, interruption } from "../command.ts";
import { show } from "../output.ts";

async function trace({ session, json, options }: Context): Promise<void> {
  requireScope(session, readLog);
  const { exportTrace } = await import("../trace/otlp.ts");
  const spans = await exportTrace(session.team, options.follow ? interruption() : undefined);
  await show(json, { spans }, () => `Sent ${spans} spans.`);
}

async function showReport({ session, json, options }: Context): Promise<void> {
  const { report } = await import("../../tools/report.ts");
  const data = await callTool(session, report, {});
  await show(json, data, async () =>
    options.markdown
      ? (await import("../../tools/report-text.ts")).reportMarkdown(data)
      : (await import("../report.ts")).reportWithTable(data),
  );
}

export function addCommands(program: Command): void {
  addCommand(program, "report", "Show what needs you, what the team has done, and its time and cost", [
    "crewline report",
    "crewline report --markdown > report.md",
  ])
    .option("--markdown", "write it as Markdown")
    .action(inTeam(showReport));

  addCommand(program, "console", "Watch the team in this terminal, and talk to it", ["crewline console"]).action(
    inTeam(async ({ session }) => {
      const { runConsole } = await import("../console/console.ts");
      const { withNotifications } = await import("../notifications.ts");
      await withNotifications(session, () => runConsole(program, session, interruption()));
    }),
  );

  addCommand(program, "trace", "Export the journal as OpenTelemetry spans", [
    "OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 crewline trace --follow",
  ])
    .option("-f, --follow", "keep sending spans as they end")
    .action(inTeam(trace));
}
