import { escapeBody } from "../mail/envelope.ts";
import { Refusal } from "../refusal.ts";
import { excerpt } from "../text.ts";
import type { Request } from "./state.ts";

/** A model must copy this much, and a person must read it in a prompt. */
const SHOWN_LENGTH = 1_000;

/** Where it would run, and why it is wanted. The reason is quoted, so that it cannot pose as the request's text. */
export function permissionTerms({ reason, unsandboxed }: Pick<Request, "reason" | "unsandboxed">): string {
  // The first release did not record where a command would run.
  const where = unsandboxed === undefined ? "" : unsandboxed ? ", outside any sandbox" : ", inside its sandbox";
  return `permission${where}${reason ? ` (its reason: ${JSON.stringify(reason)})` : ""}`;
}

export function permissionHeading(request: Pick<Request, "member" | "reason" | "unsandboxed">): string {
  return `${request.member} asks ${permissionTerms(request)}`;
}

/** Line breaks stay visible, since a shell runs what follows one even after a comment. */
function onOneLine(text: string): string {
  return excerpt(text.trim().replaceAll("\n", " ⏎ "), Infinity);
}

/** Who asks for what, on one line. A text that is cut says so, since its end could hide anything. */
export function requestLine(request: Request, heading = permissionHeading): string {
  const { id, kind, member } = request;
  const text = onOneLine(request.text);
  const cut = text.length > SHOWN_LENGTH ? ` [cut; read all of ${id} with: crewline status --json]` : "";
  return `${kind === "permission" ? heading(request) : member}: ${excerpt(text, SHOWN_LENGTH)}${cut}`;
}

/** A coding CLI's prompt shows the person only a call's arguments, so those must say truly what is approved. */
export function requireShown(request: Request, asks: string | undefined, heading: typeof permissionHeading): void {
  const line = requestLine(request, heading);
  const whole = `${request.kind === "permission" ? heading(request) : request.member}: ${request.text}`;
  // Mail reaches a model escaped, and it may copy the text either way.
  const truths = [line, whole].flatMap((text) => [text, escapeBody(text)]);
  if (truths.map(onOneLine).includes(onOneLine(asks ?? ""))) return;
  const cause = asks === undefined ? "The person must see what they approve." : `That is not what ${request.id} asks.`;
  throw new Refusal("INVALID_ARGUMENT", cause, `Call again with asks set to this line:\n${line}`);
}
