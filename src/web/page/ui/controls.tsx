import type { ComponentChild, ComponentChildren, RefObject, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useScene } from "../scene.ts";
import { Icon, type IconName } from "./icon.tsx";

/** Lets one key stand for an element, except while typing or in a dialog. */
function useShortcut<Target extends HTMLElement>(key: string | undefined): RefObject<Target | null> {
  const target = useRef<Target>(null);
  // A plain effect runs after the element is drawn, and would miss a key pressed in between.
  useLayoutEffect(() => {
    if (!key) return undefined;
    function onKey(event: KeyboardEvent): void {
      const isBusy = document.querySelector("dialog[open], :is(input[type=search], select):focus");
      if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || isBusy) return;
      event.preventDefault();
      target.current?.focus();
      target.current?.click();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [key]);
  return target;
}

interface ButtonProps {
  kind?: "primary" | "danger" | "quiet";
  icon?: IconName;
  /** Names a button that has only an icon. */
  title?: string;
  shortcut?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps & { isBusy?: boolean; onClick(event: MouseEvent): void }): VNode {
  const { kind, icon, title, shortcut, children, onClick, disabled, isBusy } = props;
  return (
    <button
      ref={useShortcut<HTMLButtonElement>(shortcut)}
      type="button"
      class={kind}
      title={title ?? (shortcut && `Shortcut: ${shortcut}`)}
      aria-label={title}
      aria-keyshortcuts={shortcut}
      disabled={disabled}
      // Unlike a disabled button, a busy one keeps the focus.
      aria-disabled={isBusy || undefined}
      onClick={isBusy ? undefined : onClick}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

/** The second half of a double click lands on whatever the first has put under the pointer. */
export function isSecondClick({ detail: clicks }: MouseEvent): boolean {
  return clicks > 1;
}

/** A button that opens a dialog. */
export function Opens({ dialog, ...button }: ButtonProps & { dialog: ComponentChild }): VNode {
  const { ask, canAct } = useScene();
  return (
    <Button
      {...button}
      disabled={!canAct || button.disabled}
      onClick={(event) => isSecondClick(event) || ask(dialog)}
    />
  );
}

/** A button that acts at once. */
export function Does({ action, ...button }: ButtonProps & { action(): Promise<string> }): VNode {
  const { perform, isActing, canAct } = useScene();
  const onClick = (event: MouseEvent): void => void (isSecondClick(event) || perform(action));
  return <Button {...button} disabled={!canAct || button.disabled} isBusy={isActing} onClick={onClick} />;
}

export function Search({ name, onChange }: { name: string; onChange(text: string): void }): VNode {
  return (
    <input
      ref={useShortcut<HTMLInputElement>("/")}
      type="search"
      maxLength={200}
      placeholder={name}
      aria-label={name}
      aria-keyshortcuts="/"
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

export type Options = readonly (readonly [value: string, title: string])[];

interface ChoiceProps {
  name: string;
  /** The first is chosen at the start. */
  options: Options;
  onChange(value: string): void;
}

export function Choice({ name, options, onChange }: ChoiceProps): VNode {
  return (
    <select aria-label={name} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function MemberChoice({ onChange }: Pick<ChoiceProps, "onChange">): VNode {
  const names = useScene().members.map(({ name }) => [name, name] as const);
  return <Choice name="Member" options={[["", "Everyone"], ...names]} onChange={onChange} />;
}
