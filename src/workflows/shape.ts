import * as z from "zod";
import { isRecord } from "../team/parse.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { excerpt, listOf } from "../team/text.ts";

export type Reading = { value: unknown } | { problem: string };

/** What an answer has to fit. */
export interface Shape {
  /** As a JSON Schema, for the worker. */
  readonly json: string;
  check(value: unknown): Promise<Reading>;
}

const PROBLEMS_SHOWN = 10;
const shapes = new WeakMap<object, Promise<Shape>>();

function unusable(cause: string): Refusal {
  return new Refusal(
    "INVALID_ARGUMENT",
    `The schema cannot be used: ${cause}.`,
    "Give a zod 4 schema or a JSON Schema.",
  );
}

/** The script has its own copy of zod, so `instanceof` would not recognise its schemas. */
function isZod(schema: object): schema is z.core.$ZodType {
  return "_zod" in schema;
}

function zodShape(schema: z.core.$ZodType): Shape {
  const { $schema: _draft, ...json } = z.toJSONSchema(schema, { io: "input" });
  return {
    json: JSON.stringify(json),
    async check(value) {
      const result = await schema["~standard"].validate(value);
      if (!result.issues) return result;
      const problems = result.issues.map(({ path = [], message }) => `${z.core.toDotPath(path) || "it"}: ${message}`);
      return { problem: listOf(problems, PROBLEMS_SHOWN) };
    },
  };
}

async function jsonSchemaShape(schema: Record<string, unknown>): Promise<Shape> {
  const draft = String(schema.$schema);
  const Validator = draft.includes("draft-07") ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
  // Unknown keywords are refused: a misspelt one would let every answer through.
  const ajv = new Validator({ allErrors: true, validateFormats: false, strictTypes: false, strictTuples: false });
  const fits = ajv.compile(schema);
  return {
    json: JSON.stringify(schema),
    async check(value) {
      if (fits(value)) return { value };
      const problems = (fits.errors ?? []).map(({ instancePath, message }) => `${instancePath || "it"} ${message}`);
      return { problem: listOf(problems, PROBLEMS_SHOWN) };
    },
  };
}

async function compile(schema: Record<string, unknown>): Promise<Shape> {
  try {
    if (isZod(schema)) return zodShape(schema);
    if ("_def" in schema) throw new Error("it is from an older zod");
    return await jsonSchemaShape(schema);
  } catch (error) {
    throw unusable(messageOf(error));
  }
}

export async function shapeOf(schema: unknown): Promise<Shape> {
  if (!isRecord(schema)) throw unusable("it is not an object");
  const shape = shapes.get(schema) ?? compile(schema);
  shapes.set(schema, shape);
  return shape;
}

/** Models put prose or a code fence around the JSON that they were asked for alone. */
function jsonIn(answer: string): Reading {
  const fenced = answer.split(/^```\w*[ \t]*\r?$/m).filter((_, index) => index % 2 === 1);
  const enclosed = (open: string, close: string): string =>
    answer.slice(Math.max(answer.indexOf(open), 0), answer.lastIndexOf(close) + 1);
  const isList = answer.includes("[") && answer.indexOf("[") < `${answer}{`.indexOf("{");
  for (const text of [answer, ...fenced.slice(-1), isList ? enclosed("[", "]") : enclosed("{", "}")]) {
    try {
      return { value: JSON.parse(text) };
    } catch {
      // The next place may hold it.
    }
  }
  return { problem: `it is not JSON: ${JSON.stringify(excerpt(answer, 80))}` };
}

/** The value that a step resolves to: the answer itself, or what it says if it fits the shape. */
export async function readAnswer(answer: string, shape: Shape | undefined): Promise<Reading> {
  if (!shape) return { value: answer };
  const reading = jsonIn(answer);
  return "value" in reading ? shape.check(reading.value) : reading;
}
