import { Refusal } from "./team/refusal.ts";

async function main(args: string[]): Promise<void> {
  // Every agent pays for this start, so it does not wait for the command-line parser to load.
  if (args.length === 1 && args[0] === "mcp") await (await import("./mcp/stdio.ts")).serveOverStdio();
  await (await import("./cli/program.ts")).runCommandLine(args);
}

main(process.argv.slice(2)).catch(async (error: unknown) => {
  const { printable } = await import("./cli/output.ts");
  console.error(error instanceof Refusal ? printable(error.message) : error);
  process.exit(1);
});
