import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useScene } from "../scene.ts";
import { Button } from "./controls.tsx";
import { Problem } from "./parts.tsx";

interface DialogProps {
  title: ComponentChildren;
  kind?: "drawer";
  onClose(): void;
  children: ComponentChildren;
}

/** The browser's own modal dialog, which keeps focus inside and closes on Escape. */
export function Dialog({ title, kind, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, textarea")?.focus({ preventScroll: true });
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }, []);
  return (
    // A stray click beside a form must not throw away what was typed.
    <dialog ref={dialog} class={kind} closedby={kind && "any"} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <Button kind="quiet" icon="close" title="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

/** What was typed into the field of that name. */
export type Typed = (name: string) => string;

interface FormProps {
  title: string;
  /** The submit button's text. */
  verb: string;
  kind?: "primary" | "danger";
  /** Resolves to the message to show. Without one, or if it is refused, the form stays with all that was typed. */
  action(typed: Typed): Promise<string | undefined>;
  children?: ComponentChildren;
}

export function Form({ title, verb, kind = "primary", action, children }: FormProps): VNode {
  const { ask, tell } = useScene();
  const [error, setError] = useState<unknown>(undefined);
  const [isRunning, setRunning] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (isRunning) return;
    const data = new FormData(form);
    setRunning(true);
    setError(undefined);
    const outcome = await action((name) => String(data.get(name) ?? "")).catch(setError);
    setRunning(false);
    if (!outcome) return;
    tell(outcome);
    // The person may have closed this form meanwhile, and opened another.
    if (form.isConnected) ask();
  }

  return (
    <Dialog title={title} onClose={() => ask()}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
      >
        {children}
        <Problem error={error} />
        <footer class="buttons">
          <Button onClick={() => ask()}>Cancel</Button>
          <button type="submit" class={kind} aria-busy={isRunning}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface FieldProps {
  name: string;
  title: string;
  value?: string;
  hint?: string;
  required?: boolean;
  /** Makes it a box of that many lines. */
  rows?: number;
  /** Makes it a list to choose from. */
  options?: readonly (readonly [value: string, title: string])[];
}

export function Field({ name, title, value, hint, required, rows, options }: FieldProps): VNode {
  const id = useId();
  const common = { id, name, required };
  return (
    <div class="field">
      <label for={id}>{title}</label>
      {options ? (
        <select {...common}>
          {options.map(([option, text]) => (
            <option key={option} value={option} selected={option === value}>
              {text}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...common} rows={rows} placeholder={hint} defaultValue={value} />
      ) : (
        <input {...common} type="text" autocomplete="off" placeholder={hint} defaultValue={value} />
      )}
    </div>
  );
}

export function Check({ name, title }: Pick<FieldProps, "name" | "title">): VNode {
  return (
    <label class="check">
      <input type="checkbox" name={name} /> {title}
    </label>
  );
}
