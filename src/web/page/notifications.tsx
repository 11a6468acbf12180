import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { FOLD_MS, isNews, notificationOf } from "../../team/report/news.ts";
import type { Frame } from "../../tools/board/frame.ts";
import { Button } from "./ui/controls.tsx";

/** Tells the person, through the browser, of what comes up while they are looking elsewhere. */
export function useNotifications(live: Frame): void {
  const latest = useRef(live);
  latest.current = live;
  useLayoutEffect(() => {
    const current = () => [...latest.current.needs, ...latest.current.ending].filter(isNews);
    let known = new Set(current().map(({ id }) => id));
    const timer = setInterval(() => {
      const fresh = current().filter(({ id }) => !known.has(id));
      known = new Set(current().map(({ id }) => id));
      if (fresh.length === 0 || document.hasFocus() || globalThis.Notification?.permission !== "granted") return;
      const { title, body } = notificationOf(latest.current.team, fresh);
      // With the same tag, several tabs show one notification.
      new Notification(title, { body, tag: fresh.at(-1)?.id, icon: "/icon.svg" }).onclick = () => focus();
    }, FOLD_MS);
    return () => clearInterval(timer);
  }, []);
}

/** A browser lets a page ask for the permission only on a click. */
export function AllowNotifications(): VNode | null {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  if (permission !== "default") return null;
  const ask = (): void => void Notification.requestPermission().then(setPermission);
  return <Button kind="quiet" icon="bell" title="Notify me when I am needed" onClick={ask} />;
}
