import { useLayoutEffect, useState } from "preact/hooks";

/** What the address says after `#`. The page keeps its place there, so reloading and going back work. */
export type Route = Partial<
  Record<"token" | "view" | "task" | "review" | "merge" | "member" | "focus" | "theme", string>
>;

export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** Spells out parameters, leaving out those without a value. */
export function queryOf(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
}

export function linkTo(change: Route): string {
  return `#${queryOf({ ...currentRoute(), ...change })}`;
}

export function goTo(change: Route): void {
  location.hash = linkTo(change);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  // A layout effect runs right after the first reading of the address, so no change can be missed in between.
  useLayoutEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
