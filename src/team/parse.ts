import * as z from "zod";
import { Refusal } from "./refusal.ts";
import { didYouMean, quote, splitList } from "./text.ts";

type Schema = z.core.$ZodType;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function unwrap(schema: Schema): Schema {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? unwrap(schema.unwrap()) : schema;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Converts values to their declared type, as models and shells send them, and drops null or empty optionals. */
function coerce(declared: Schema, value: unknown): unknown {
  const schema = unwrap(declared);
  if (schema instanceof z.ZodString) {
    return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  }
  if (schema instanceof z.ZodEnum) return typeof value === "string" ? value.trim().toLowerCase() : value;
  if (schema instanceof z.ZodArray) {
    const items = typeof value === "string" ? listFrom(value) : value;
    return coerceItems(schema, Array.isArray(items) ? items : [items]);
  }
  const data =
    typeof value === "string" ? jsonOrText(schema instanceof z.ZodBoolean ? value.toLowerCase() : value) : value;
  if (!isRecord(data)) return data;
  const entries = Object.entries(data);
  if (schema instanceof z.ZodRecord) {
    return Object.fromEntries(entries.map(([key, item]) => [key, coerce(schema.valueType, item)]));
  }
  if (!(schema instanceof z.ZodObject)) return data;
  return Object.fromEntries(
    entries.flatMap(([key, item]) => {
      if (!Object.hasOwn(schema.shape, key)) return [[key, item]];
      return item === null || item === undefined || item === "" ? [] : [[key, coerce(schema.shape[key], item)]];
    }),
  );
}

const LONG_LIST = 100;

/**
 * A list ends one item past its limit, and a long one at its first bad item. Otherwise zod would check a million items,
 * and hold gigabytes of issues.
 */
function coerceItems({ element, def }: z.ZodArray, items: readonly unknown[]): unknown[] {
  const limit = def.checks?.find((check) => check instanceof z.core.$ZodCheckMaxLength)?._zod.def.maximum ?? Infinity;
  const converted: unknown[] = [];
  for (const item of items.slice(0, limit + 1)) {
    converted.push(coerce(element, item));
    if (items.length > LONG_LIST && !z.validate(element, converted.at(-1))) break;
  }
  return converted;
}

function listFrom(text: string): unknown {
  return /^\s*[[{]/.test(text) ? jsonOrText(text) : splitList(text);
}

function schemaAt(root: Schema, path: readonly PropertyKey[]): Schema {
  return path.reduce<Schema>((schema, key) => {
    if (schema instanceof z.ZodArray) return unwrap(schema.element);
    if (schema instanceof z.ZodRecord) return unwrap(schema.valueType);
    return schema instanceof z.ZodObject ? unwrap(schema.shape[String(key)] ?? schema) : schema;
  }, root);
}

function explain(root: Schema, issue: z.core.$ZodIssue, options: ParseOptions): [cause: string, nextStep: string] {
  const field = z.core.toDotPath(issue.path) || "The input";
  const { input } = issue;
  const { noun = "parameter", secret } = options;
  const given = secret ? "that value" : excerptOf(input);
  const size = typeof input === "string" || Array.isArray(input) ? input.length : input;
  const unit = typeof input === "string" ? " characters" : Array.isArray(input) ? " items" : "";
  if (issue.code === "unrecognized_keys") {
    const owner = schemaAt(root, issue.path);
    const known = owner instanceof z.ZodObject ? Object.keys(owner.shape) : [];
    const key = issue.keys[0] ?? "";
    const place = issue.path.length > 0 ? ` in ${field}` : "";
    return [`Unknown ${noun} ${quote(key)}${place}.`, `${didYouMean(key, known)}Use: ${known.join(", ") || "none"}.`];
  }
  if (input === undefined) return [`${field} is required.`, "Add it and try again."];
  switch (issue.code) {
    case "too_big": {
      const excess = Array.isArray(input) ? "has too many items" : `is ${String(size)}${unit}`;
      return [`${field} ${excess}; the limit is ${issue.maximum}.`, "Stay within it."];
    }
    case "too_small":
      return unit && size === 0
        ? [`${field} is empty.`, "Give it a value."]
        : [`${field} is ${String(size)}${unit}; the minimum is ${issue.minimum}.`, "Stay within it."];
    case "invalid_value":
      return [`${field} cannot be ${given}.`, `Use one of: ${issue.values.join(", ")}.`];
    case "invalid_type":
      return [`${field} must be of type ${issue.expected}, not ${given}.`, "Correct it and try again."];
    default:
      return [`${field} is not valid: ${issue.message}.`, "Correct it and try again."];
  }
}

function excerptOf(input: unknown): string {
  if (typeof input === "string") return quote(input);
  return Array.isArray(input) ? "a list" : isRecord(input) ? "an object" : String(input);
}

export interface ParseOptions {
  code?: Uppercase<string>;
  /** What a key of this input is called. */
  noun?: string;
  /** Where the input came from, to put before the cause. */
  source?: string;
  /** Keeps values out of the message. */
  secret?: boolean;
}

/** The one way input becomes data: converted by declared type, checked, or refused with the field named. */
export function parse<S extends z.ZodType>(schema: S, input: unknown, options: ParseOptions = {}): z.output<S> {
  const result = schema.safeParse(coerce(schema, input), { reportInput: true });
  if (result.success) return result.data;
  // A misspelt key also leaves the right one missing; the misspelling is the cause.
  const { issues } = result.error;
  const issue = issues.find((each) => each.code === "unrecognized_keys") ?? issues[0];
  if (!issue) throw result.error;
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const [cause, nextStep] = explain(schema, issue, options);
  const refusal = new Refusal(options.code ?? "INVALID_ARGUMENT", cause, nextStep).within(path);
  throw options.source ? refusal.at(options.source) : refusal;
}

/** Trimmed, non-empty text of bounded length. */
export function text(most: number): z.ZodString {
  return z.string().trim().min(1).max(most);
}
