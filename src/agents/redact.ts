import { withoutPassword } from "../journal/postgres/url.ts";
import { SECRET_NAME } from "../team/configure.ts";
import type { AgentEvent, PermissionRequest } from "./drivers/driver.ts";

const HIDDEN = "***";
/** A shorter secret may also be an ordinary word, so it is hidden only after NAME= or as a URL's password. */
const DISTINCT_LENGTH = 12;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/@\s]+)@/g;
const TEAM_TOKEN = /\bcrew_[\w-]{32}(?=\.)/g;
const API_KEY = /\b(sk-|AIza|gh[oprsu]_|github_pat_)[\w-]{20,}/g;

/** For text that is only shown, such as a log: also hides whatever merely looks like a secret. */
export function hideLikelySecrets(text: string): string {
  return text
    .replace(/postgres(ql)?:\/\/[^\s"]{1,1000}/gi, withoutPassword)
    .replace(/\b(PGPASSWORD=)\S+/g, `$1${HIDDEN}`)
    .replace(API_KEY, `$1${HIDDEN}`)
    .replace(TEAM_TOKEN, `crew_${HIDDEN}`);
}

/** Each secret in a variable, with the text that stands before and after it there. */
function secretsIn(name: string, value: string, isSecret: boolean): [string, string, string][] {
  const passwords = [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
  const own: [string, string, string][] = isSecret && value !== "" ? [[`${name}=`, value, ""]] : [];
  return [...own, ...passwords.map((password): [string, string, string] => [":", password, "@"])];
}

/** Keeps an agent's secrets out of all that it reports, and so out of the journal, the logs and other members' mail. */
export class Redactor {
  readonly #replacements: [secret: string, shown: string][];

  /** `env` is the agent's whole environment. `named` are variables that hold secrets whatever they are called. */
  constructor(env: NodeJS.ProcessEnv, named: readonly string[]) {
    this.#replacements = Object.entries(env)
      .flatMap(([name, value = ""]) => secretsIn(name, value, SECRET_NAME.test(name) || named.includes(name)))
      .map(([before, secret, after]): [string, string] =>
        secret.length >= DISTINCT_LENGTH ? [secret, HIDDEN] : [before + secret + after, before + HIDDEN + after],
      )
      .toSorted(([a], [b]) => b.length - a.length);
  }

  /** Hides only known secrets. It is for answers and requests, which a guess must not alter. */
  exact(text: string): string {
    const withoutTokens = text.replace(TEAM_TOKEN, `crew_${HIDDEN}`);
    return this.#replacements.reduce((rest, [secret, shown]) => rest.replaceAll(secret, shown), withoutTokens);
  }

  shown(text: string): string {
    return hideLikelySecrets(this.exact(text));
  }

  /** A command that holds a secret is left out, so that it cannot be stored as always allowed. */
  request({ text, reason, command, ...rest }: PermissionRequest): PermissionRequest {
    const isClean = command !== undefined && this.shown(command) === command;
    return {
      ...rest,
      text: this.exact(text),
      reason: reason && this.shown(reason),
      command: isClean ? command : undefined,
    };
  }

  event(event: AgentEvent): AgentEvent {
    switch (event.type) {
      case "output":
        return { ...event, text: this.shown(event.text) };
      case "tool_started":
        return { ...event, title: this.shown(event.title) };
      case "tool_ended":
        return { ...event, title: this.shown(event.title), result: this.shown(event.result) };
      case "stalled":
        return { ...event, trouble: { ...event.trouble, detail: this.shown(event.trouble.detail) } };
      case "turn_ended": {
        const trouble = event.trouble && { ...event.trouble, detail: this.shown(event.trouble.detail) };
        return { ...event, text: this.exact(event.text), trouble };
      }
      default:
        return event;
    }
  }
}
