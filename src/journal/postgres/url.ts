// This file is on the path of every start, so it must not import the driver.

export function isPostgresUrl(journal: string): boolean {
  return /^postgres(ql)?:\/\//i.test(journal);
}

export function databaseIn(url: string): string {
  return /^[^?]*?\/\/[^/?]*\/([^/?@]+)(\?|$)/.exec(url)?.[1] ?? process.env.PGDATABASE ?? "";
}

export function hasPassword(url: string): boolean {
  return /:\/\/[^/]*:[^/]+@|[?&]password=/.test(url);
}

/** Also works on a malformed URL, where it removes too much rather than too little. */
export function withoutPassword(url: string): string {
  const [address = "", ...query] = url.replace(/(:\/\/[^:/]*):.*@/s, "$1@").split("?");
  const parameters = query.join("?").split("&");
  const kept = parameters.filter((each) => each && !/^(ssl)?password=/i.test(each));
  return kept.length > 0 ? `${address}?${kept.join("&")}` : address;
}
