import type { Row } from "./section.ts";

const HEAD = ["Section", "Measure", "Value", "Reference", "Ratio", "Target", "Verdict"];

function figure(value: number, unit: string): string {
  if (Number.isNaN(value)) return "not measured";
  const rounding = value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return `${value.toLocaleString("en", rounding)} ${unit}`.trim();
}

export function verdict({ value, against, atMost, atLeast }: Row): "met" | "MISSED" | "" {
  const judged = value / (against?.value ?? 1);
  if (Number.isNaN(judged) || (atMost ?? atLeast) === undefined) return "";
  return judged <= (atMost ?? judged) && judged >= (atLeast ?? judged) ? "met" : "MISSED";
}

function cells(row: Row): string[] {
  const { measure, value, unit, against, atMost, atLeast } = row;
  const ratio = value / (against?.value ?? Number.NaN);
  const bound = (sign: string, limit: number): string => `${sign} ${against ? `${limit}×` : figure(limit, unit)}`;
  return [
    measure,
    figure(value, unit),
    against ? `${against.name}: ${figure(against.value, unit)}` : "",
    Number.isNaN(ratio) ? "" : `${ratio.toFixed(2)}×`,
    atMost !== undefined ? bound("≤", atMost) : atLeast !== undefined ? bound("≥", atLeast) : "",
    verdict(row),
  ];
}

export function table(
  sections: Map<string, Row[]>,
  { detail, markdown }: Record<"detail" | "markdown", boolean>,
): string {
  const isShown = (row: Row): boolean => detail || !row.detail || verdict(row) === "MISSED";
  const body = [...sections].flatMap(([name, rows]) =>
    rows.filter(isShown).map((row, i) => [i === 0 ? name : "", ...cells(row)]),
  );
  if (markdown) return [HEAD, HEAD.map(() => "---"), ...body].map((line) => `| ${line.join(" | ")} |`).join("\n");
  const lines = [HEAD, ...body];
  const width = (column: number): number => Math.max(...lines.map((line) => line[column]?.length ?? 0));
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(width(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
