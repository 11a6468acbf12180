import { LEAD } from "../../team/roster/state.ts";
import { unique } from "../../team/text.ts";

export interface Routed {
  /** The person speaking, after `$name`. */
  speaker?: string;
  messages: { to: string; content: string }[];
}

const CHANNEL = /^(?:#|\$([a-z][\w-]*))\s+(?=\S)/i;
/** One or more `@name`, with text still to come. */
const ADDRESS = /(?<!\S)((?:@(?:[a-z][\w-]*|\*)\s+)+)(?=\S)/i;

/** Turns a typed line into mail: `[# | $name] [@name …] text [@name … text]`. Plain text goes to the lead. */
export function route(line: string, members: readonly string[]): Routed {
  const typed = line.trim();
  const channel = CHANNEL.exec(typed);
  const speaker = channel?.[1]?.toLowerCase();
  const text = typed.slice(channel?.[0].length);
  const [before, ...sections] = text.split(ADDRESS);
  if (before !== "") return { speaker, messages: [{ to: LEAD, content: text }] };

  const messages: Routed["messages"] = [];
  const undeliverable: string[] = [];
  for (let index = 0; index < sections.length; index += 2) {
    const names = unique(sections[index]?.toLowerCase().match(/(?<=@)\S+/g) ?? []);
    const content = sections[index + 1]?.trim() ?? "";
    if (names.includes("all") || names.includes("*")) {
      messages.push({ to: "*", content });
      continue;
    }
    const known = names.filter((name) => members.includes(name));
    const unknown = names.filter((name) => !members.includes(name));
    if (known.length > 0) messages.push({ to: known.join(","), content });
    if (unknown.length > 0) undeliverable.push(`@${unknown.join(" @")} ${content}`);
  }
  if (undeliverable.length > 0) messages.push({ to: LEAD, content: undeliverable.join(" ") });
  return { speaker, messages };
}
