import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Refused } from "../client.ts";
import { useDraft } from "../drafts.ts";
import { useScene } from "../scene.ts";
import { Button, isSecondClick, type Options } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";
import { Problem } from "./parts.tsx";

/** What was typed into the field of that name. */
export type Typed = (name: string) => string;
type Values = Record<string, string>;

/** What had been typed into the form when it was last left. */
const Restored = createContext<Values | undefined>(undefined);

export function useRestored(name: string): string | undefined {
  return useContext(Restored)?.[name];
}

interface DraftFormProps {
  /** Names the draft in which what is typed is kept. */
  draft: string;
  /** The submit button's text. Without one, there is nothing to submit. */
  verb: string | undefined;
  kind?: "primary" | "danger";
  /**
   * Resolves to the message to show. Without one, or if it is refused, the form stays with all that was typed.
   * `key` stays the same until the form has gone through, so that a retry can be told from a new request.
   */
  action(typed: Typed, key: string): Promise<string | undefined>;
  onDone?(): void;
  /** Adds a Cancel button, which throws the draft away. */
  onCancel?(): void;
  children?: ComponentChildren;
}

const ALREADY_DONE =
  "What you sent before the link broke had gone through. This version differs: submit it again to add it as well.";

/** A form that loses nothing that is typed into it. */
export function DraftForm({
  draft: name,
  verb,
  kind = "primary",
  action,
  onDone,
  onCancel,
  children,
}: DraftFormProps): VNode {
  const { tell } = useScene();
  const draft = useDraft<{ values: Values; key: string }>(name);
  const [restored] = useState(draft.load);
  const key = useRef(restored?.key ?? crypto.randomUUID());
  const [error, setError] = useState<unknown>(undefined);
  const [isRunning, setRunning] = useState(false);

  // The refusal appears above the buttons, and may push itself and them out of sight.
  const buttons = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (error) buttons.current?.scrollIntoView({ block: "nearest" });
  }, [error]);

  function keep(form: HTMLFormElement): Values {
    const values = Object.fromEntries([...new FormData(form)].map(([field, value]) => [field, String(value)]));
    draft.save({ values, key: key.current });
    return values;
  }

  async function send(values: Values): Promise<string | undefined> {
    try {
      return await action((field) => values[field] ?? "", key.current);
    } catch (error) {
      if (!(error instanceof Refused && error.code === "TEAM_KEY_REUSED")) throw error;
      key.current = crypto.randomUUID();
      throw new Refused({ code: error.code, message: ALREADY_DONE }, error.status);
    }
  }

  async function submit(form: HTMLFormElement): Promise<void> {
    for (const field of form.querySelectorAll<HTMLInputElement>("[required]"))
      if (!field.value.trim()) field.value = "";
    if (isRunning || !verb || !form.reportValidity()) return;
    setRunning(true);
    setError(undefined);
    const outcome = await send(keep(form)).catch(setError);
    setRunning(false);
    if (!outcome) return void (form.isConnected && keep(form));
    draft.discard();
    tell(outcome);
    // The person may have closed this form meanwhile, and opened another.
    if (form.isConnected) onDone?.();
  }

  function cancel(): void {
    draft.discard();
    onCancel?.();
  }

  return (
    <form
      onInput={(event) => keep(event.currentTarget)}
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
      }}
    >
      <Restored.Provider value={restored?.values}>{children}</Restored.Provider>
      <Problem error={error} />
      {verb && (
        <footer ref={buttons} class="buttons">
          {onCancel && <Button onClick={cancel}>Cancel</Button>}
          <button
            type="submit"
            class={kind}
            aria-busy={isRunning}
            onClick={(event) => isSecondClick(event) && event.preventDefault()}
          >
            {verb}
          </button>
        </footer>
      )}
    </form>
  );
}

/** A form that stays on the page. Once it has gone through it is empty, with the focus ready for the next text. */
export function RepeatingForm(form: Omit<DraftFormProps, "onDone">): VNode {
  const [sent, setSent] = useState(0);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (sent > 0 && document.activeElement === document.body) box.current?.querySelector("textarea")?.focus();
  }, [sent]);
  return (
    <div ref={box} class="repeating">
      <DraftForm {...form} key={sent} onDone={() => setSent(sent + 1)} />
    </div>
  );
}

type FormProps = Pick<DraftFormProps, "verb" | "kind" | "action" | "children"> & { title: string; draft?: string };

/** A form in a dialog. Escape closes it and keeps what was typed. */
export function Form({ title, draft = title, ...form }: FormProps): VNode {
  const { ask } = useScene();
  const close = (): void => ask();
  return (
    <Dialog title={title} onClose={close}>
      <DraftForm {...form} draft={draft} onDone={close} onCancel={close} />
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
  options?: Options;
  onChange?(value: string): void;
}

export function Field({ name, title, value = "", hint, required, rows, options, onChange }: FieldProps): VNode {
  const id = useId();
  const [current, setCurrent] = useState(useRestored(name) ?? value);
  // An effect also reports the first value, which may come from a draft.
  useLayoutEffect(() => onChange?.(current), [current]);
  const change = ({ currentTarget }: { currentTarget: { value: string } }): void => setCurrent(currentTarget.value);
  const common = { id, name, required, value: current, onInput: change };
  // If the chosen option were taken out of the list, the browser would silently choose another.
  const gone: Options = options?.some(([option]) => option === current)
    ? []
    : [[current, current && `${current} (gone)`]];
  return (
    <div class="field">
      <label for={id}>{title}</label>
      {options ? (
        <select {...common}>
          {[...gone, ...options].map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...common} rows={rows} placeholder={hint} />
      ) : (
        <input {...common} type="text" autocomplete="off" placeholder={hint} />
      )}
    </div>
  );
}

export function Check({ name, title, isOn }: Pick<FieldProps, "name" | "title"> & { isOn?: boolean }): VNode {
  // A draft names only the boxes that were ticked.
  const restored = useContext(Restored);
  return (
    <label class="check">
      <input type="checkbox" name={name} defaultChecked={restored ? name in restored : isOn} /> {title}
    </label>
  );
}
