import { withoutPassword } from "../journal/postgres/url.ts";
import { SECRET_NAME } from "../team/configure.ts";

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

/** The secrets in a program's environment, to be hidden in what it prints. */
export class Secrets {
  readonly #replacements: [secret: string, shown: string][];

  /** `env` is the program's whole environment. `named` are variables that hold secrets whatever they are called. */
  constructor(env: NodeJS.ProcessEnv, named: readonly string[] = []) {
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
}
