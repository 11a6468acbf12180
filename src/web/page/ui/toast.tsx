import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

const SHOWN_MS = 6_000;

/** A passing message. As a popover it is drawn above any open dialog. */
export function Toast({ message }: { message: { text: string } | undefined }): VNode {
  const toast = useRef<HTMLOutputElement>(null);
  useEffect(() => {
    if (!message) return undefined;
    const hide = (): unknown => toast.current?.togglePopover(false);
    const timer = setTimeout(hide, SHOWN_MS);
    toast.current?.togglePopover(true);
    return () => {
      clearTimeout(timer);
      hide();
    };
  }, [message]);
  return (
    <output ref={toast} class="toast" popover="manual">
      {message?.text}
    </output>
  );
}
