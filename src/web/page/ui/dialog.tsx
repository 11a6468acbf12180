import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface DialogProps {
  title: ComponentChildren;
  /** A drawer lies at the side, and a page fills the window. */
  kind?: "drawer" | "page";
  onClose(): void;
  children: ComponentChildren;
}

/** The button that opened a dialog may be gone when it closes. The focus then goes to "Waiting for you". */
function returnFocus(opener: Element | null): void {
  if (opener instanceof HTMLElement && opener.isConnected && opener !== document.body) opener.focus();
  else document.querySelector<HTMLElement>(".attention")?.focus({ preventScroll: true });
}

/** The browser's own modal dialog, which keeps focus inside and closes on Escape. */
export function Dialog({ title, kind, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    if (!kind)
      dialog.current?.querySelector<HTMLElement>("input:not([type=hidden]), textarea")?.focus({ preventScroll: true });
    return () => queueMicrotask(() => returnFocus(opener));
  }, []);
  return (
    // A stray click beside a form must not close it.
    <dialog
      ref={dialog}
      class={kind}
      closedby={kind === "drawer" ? "any" : undefined}
      aria-labelledby={heading}
      onClose={onClose}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <Button kind="quiet" icon="close" title="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
