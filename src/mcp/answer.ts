import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Delivery } from "../journal/mailbox.ts";
import { defuse, envelope } from "../team/mail/envelope.ts";
import { hasUnread } from "../team/mail/state.ts";
import { messageOf, Refusal } from "../team/refusal.ts";
import { byteLength, didYouMean, headOf, quote } from "../team/text.ts";
import { TOOLS, toolsFor } from "../tools/index.ts";
import type { Session } from "../tools/session.ts";
import { Call, type CallOptions, type Tool } from "../tools/tool.ts";

/** Codex cuts a result at about 12 KB. With this much text and mail, the whole result stays under 10 KB. */
const RESULT_BYTES = 9_400;

export interface Answer {
  result: CallToolResult;
  /** Mail in the result. Confirm it once the client has the result; otherwise drop it. */
  delivery?: Delivery;
}

function bounded(text: string): string {
  const safe = defuse(text);
  const head = headOf(safe, RESULT_BYTES);
  return head.length === safe.length ? safe : `${head}\n[Cut. The crewline command shows all of it.]`;
}

export function refusalResult(error: unknown, preface = ""): CallToolResult {
  if (!(error instanceof Refusal)) console.error(error);
  const message =
    error instanceof Refusal ? error.message : `TEAM_INTERNAL: ${messageOf(error)}. Run \`crewline doctor\`.`;
  return { content: [{ type: "text", text: bounded([message, preface].filter(Boolean).join("\n")) }], isError: true };
}

async function findTool(session: Session, name: string): Promise<Tool> {
  const tool = TOOLS.find((each) => each.name === name);
  if (tool) return tool;
  const names = await session.read(({ state }, me) => toolsFor(state.settings, me).map((each) => each.name));
  throw new Refusal(
    "UNKNOWN_TOOL",
    `There is no tool ${quote(name)}.`,
    `${didYouMean(name, names)}Use: ${names.join(", ")}.`,
  );
}

/** Adds unread mail to a result. The call has already succeeded, so trouble here only leaves the mail for later. */
async function mailFor(call: Call, textBytes: number): Promise<string[]> {
  try {
    if (!call.delivery && !(await call.session.peek((_view, me) => hasUnread(me)))) return [];
    const mail = await call.takeMail(textBytes);
    return [...mail.map(envelope), call.delivery?.hasMore ? "More mail is waiting: wait_for_change(timeout_s=0)." : ""];
  } catch {
    return [];
  }
}

/** Runs a tool for a model: lenient about arguments, short in its answer, and never throwing. */
export async function answer(
  session: Session,
  request: { name: string; arguments?: Record<string, unknown> },
  options: CallOptions & { preface?: string },
): Promise<Answer> {
  const call = new Call(session, { ...options, resultBytes: RESULT_BYTES });
  try {
    const tool = await findTool(session, request.name);
    const args = request.arguments ?? {};
    const data = await call.run(tool, tool.fromModel?.(args) ?? args);
    const body = bounded([options.preface, tool.text(data)].filter(Boolean).join("\n"));
    const text = [body, ...(await mailFor(call, byteLength(body)))].filter(Boolean).join("\n");
    return { result: { content: [{ type: "text", text }] }, delivery: call.delivery };
  } catch (error) {
    return { result: refusalResult(error, options.preface) };
  }
}
