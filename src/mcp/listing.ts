import type { Tool as ListedTool, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import { unwrap } from "../team/parse.ts";
import type { Scope } from "../team/roster/state.ts";
import type { Tool } from "../tools/tool.ts";

type JsonSchema = ListedTool["inputSchema"] extends { properties?: Record<string, infer Property> } ? Property : never;

// A hint that is left out means its default: not read-only, destructive, open world.
const ANNOTATIONS: Record<Tool["effect"], ToolAnnotations> = {
  reads: { readOnlyHint: true, openWorldHint: false },
  adds: { destructiveHint: false, openWorldHint: false },
  changes: { destructiveHint: true, openWorldHint: false },
  acts: { destructiveHint: true, openWorldHint: true },
};

function shapeOf(schema: z.core.$ZodType, hidden: readonly string[]): Record<string, JsonSchema> {
  if (schema instanceof z.ZodObject) return objectSchema(schema, hidden);
  if (schema instanceof z.ZodArray) return { type: "array", items: jsonSchema(schema.element, hidden) };
  if (schema instanceof z.ZodEnum) return { type: "string", enum: schema.options };
  if (schema instanceof z.ZodNumber) return { type: schema.isInt ? "integer" : "number" };
  if (schema instanceof z.ZodString || schema instanceof z.ZodBoolean) return { type: schema.type };
  throw new Error(`A tool's input must be flat, without ${schema._zod.def.type}`);
}

function jsonSchema(declared: z.core.$ZodType, hidden: readonly string[]): JsonSchema {
  const description = z.globalRegistry.get(declared)?.description;
  return { ...shapeOf(unwrap(declared), hidden), ...(description && { description }) };
}

/**
 * Names, types and nothing else. Every byte here is paid for in each model request, Codex drops bounds anyway,
 * and a call is checked against the full schema.
 */
function objectSchema(
  schema: z.ZodObject,
  hidden: readonly string[],
): { type: "object"; properties: Record<string, JsonSchema> } {
  const fields = Object.entries<z.core.$ZodType>(schema.shape).filter(([name]) => !hidden.includes(name));
  const required = fields.filter(([, field]) => field === unwrap(field)).map(([name]) => name);
  const properties = Object.fromEntries(fields.map(([name, field]) => [name, jsonSchema(field, hidden)]));
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export function listingOf(tool: Tool, scope: Scope, description = tool.description): ListedTool {
  return {
    name: tool.name,
    description,
    inputSchema: objectSchema(tool.input, scope === "operator" ? [] : (tool.operatorParameters ?? [])),
    annotations: ANNOTATIONS[tool.effect],
    // Claude Code otherwise hides a tool behind a search, and in its auto mode lets a classifier answer for the person.
    _meta: { "anthropic/alwaysLoad": true, ...(tool.asksPerson && { "anthropic/requiresUserInteraction": true }) },
  };
}
