import stringWidth from "string-width";
import { printable } from "./output.ts";

/** Cuts to `width` terminal columns. */
export function fit(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = "";
  let used = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += stringWidth(segment);
    if (used >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Lines up rows under a header, leaving out empty columns. On a terminal, lines are cut to its width. */
export function table(header: string[], rows: string[][], width = process.stdout.columns || Infinity): string {
  const used = header.map((_, column) => rows.some((row) => row[column]));
  const cells = [header, ...rows].map((row) =>
    row.filter((_, column) => used[column]).map((cell) => printable(cell.replace(/\s+/g, " "))),
  );
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, stringWidth(row[column] ?? "")), 0),
  );
  return cells
    .map((row) => row.map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell))))
    .map((row) => fit(row.join("  ").trimEnd(), width))
    .join("\n");
}
