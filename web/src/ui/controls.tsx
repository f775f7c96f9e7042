/** Small controls that every page uses. */

import type { ComponentChildren, VNode } from "preact";
import { useContext, useEffect, useId, useRef, useState } from "preact/hooks";

import { MenuContext } from "../api";
import type { Mode } from "../types";

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function CopyButton({ text, label }: { text: string; label: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async ({ currentTarget }: { currentTarget: HTMLElement }) => {
    // A classroom's plain HTTP has no clipboard API.
    if (isSecureContext) {
      await navigator.clipboard.writeText(text);
    } else {
      const area = Object.assign(document.createElement("textarea"), { value: text });
      currentTarget.after(area);
      area.select();
      document.execCommand("copy");
      area.remove();
    }
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <button
      type="button"
      aria-live="polite"
      onClick={(event) => void copy(event).catch(() => undefined)}
    >
      {isCopied ? "Copied" : label}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  choices: (readonly [value: T, text: string])[];
  onChange: (value: T) => void;
}

export function Segments<T extends string>({
  label,
  value,
  choices,
  onChange,
}: ChoiceProps<T>): VNode {
  return (
    <div class="segments" role="group" aria-label={label}>
      {choices.map(([own, text]) => (
        <button key={own} type="button" aria-pressed={own === value} onClick={() => onChange(own)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Select<T extends string>({
  label,
  value,
  choices,
  onChange,
}: ChoiceProps<T>): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {choices.map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function BackendSelect(props: Omit<ChoiceProps<string>, "choices">): VNode {
  const { backends } = useContext(MenuContext);
  return (
    <Select
      {...props}
      choices={backends.map(({ name, paid }) => [name, paid ? `${name} (paid)` : name])}
    />
  );
}

export function ModeSelect(props: Omit<ChoiceProps<Mode>, "choices">): VNode {
  const modes: Mode[] = ["faithful", "literal", "compact"];
  return <Select {...props} choices={modes.map((mode) => [mode, mode])} />;
}

export function Check({ label, value, onChange }: Omit<ChoiceProps<boolean>, "choices">): VNode {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

export function Problem({ text }: { text?: string | null }): VNode | null {
  // Any further lines quote a file, with a caret under the place.
  const [cause, ...excerpt] = text?.split("\n") ?? [];
  return text ? (
    <p class="problem" role="alert">
      {cause}
      {excerpt.length > 0 && <samp>{excerpt.join("\n")}</samp>}
    </p>
  ) : null;
}

/** A click's handler that ignores the second half of a double click. */
export function once(handle: () => void): (event: MouseEvent) => void {
  return ({ detail }) => void (detail > 1 || handle());
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), [dialog]);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <button
          type="button"
          class="plain"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
        >
          ✕
        </button>
      </header>
      {children}
    </dialog>
  );
}

/** What is too wide scrolls, and by the keyboard too. */
export function Scroll({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <div class="scroll" tabIndex={0} role="group" aria-label={label}>
      {children}
    </div>
  );
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · ketboard`), [title]);
}
