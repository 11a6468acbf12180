import { escapeBody } from "../mail/envelope.ts";
import { Refusal } from "../refusal.ts";
import { excerpt } from "../text.ts";
import type { Request } from "./state.ts";

/** A model must copy this much, and a person must read it in a prompt. */
const SHOWN_LENGTH = 1_000;

/** Who asks for what, on one line. A text that is cut says so, since its end could hide anything. */
function summaryOf({ id, member, text }: Request): string {
  const shown = excerpt(text, SHOWN_LENGTH);
  const isCut = shown !== excerpt(text, Infinity);
  return `${member}: ${shown}${isCut ? ` [cut; read all of ${id} with: crewline status --json]` : ""}`;
}

/** A coding CLI's prompt shows the person only a call's arguments, so those must say truly what is approved. */
export function requireShown(request: Request, asks: string | undefined): void {
  const summary = summaryOf(request);
  // Mail reaches a model escaped, and it may copy the text either way.
  const truths = [summary, `${request.member}: ${request.text}`].flatMap((text) => [text, escapeBody(text)]);
  if (truths.some((text) => excerpt(text, Infinity) === excerpt(asks ?? "", Infinity))) return;
  const cause = asks === undefined ? "The person must see what they approve." : `That is not what ${request.id} asks.`;
  throw new Refusal("INVALID_ARGUMENT", cause, `Call again with asks set to this line:\n${summary}`);
}
