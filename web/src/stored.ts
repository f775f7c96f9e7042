/** What this browser remembers. Without storage, it all lasts until the next reload. */

import { useEffect, useState } from "preact/hooks";

const held = new Map<string, unknown>();
const changes = new EventTarget();

export function recall<T extends object>(name: string, defaults: T): T {
  if (!held.has(name)) {
    try {
      held.set(name, JSON.parse(localStorage.getItem(`ketboard.${name}`) ?? "{}"));
    } catch {
      held.set(name, {});
    }
  }
  return { ...defaults, ...(held.get(name) as Partial<T>) };
}

export function keep(name: string, value: object): void {
  held.set(name, value);
  try {
    localStorage.setItem(`ketboard.${name}`, JSON.stringify(value));
  } catch {
    // The copy in memory serves.
  }
  changes.dispatchEvent(new Event("change"));
}

/** Forgets everything whose name begins with a prefix. */
export function forget(prefix: string): void {
  const names = [...held.keys()];
  try {
    names.push(...Object.keys(localStorage).map((key) => key.replace("ketboard.", "")));
  } catch {
    // There is only the copy in memory.
  }
  for (const name of names.filter((own) => own.startsWith(prefix))) keep(name, {});
}

// Another tab has written, so what is held here must not be written over it.
addEventListener("storage", ({ key }) => {
  held.delete(key?.replace("ketboard.", "") ?? "");
  changes.dispatchEvent(new Event("change"));
});

export function useStored<T extends object>(
  name: string,
  defaults: T,
): [T, (change: Partial<T>) => void] {
  const [, redraw] = useState(0);
  useEffect(() => {
    const listener = () => redraw((count) => count + 1);
    changes.addEventListener("change", listener);
    return () => changes.removeEventListener("change", listener);
  }, []);
  return [recall(name, defaults), (change) => keep(name, { ...recall(name, {}), ...change })];
}

export interface Preferences {
  theme: "auto" | "light" | "dark";
  phases: boolean;
  /** Whether a move waits, previewed, for a button. A finger cannot hover. */
  confirm: boolean;
  cards: boolean;
  replay: "once" | "repeat" | "off";
}

export function usePreferences(): [Preferences, (change: Partial<Preferences>) => void] {
  const confirm = matchMedia("(pointer: coarse)").matches;
  return useStored<Preferences>("preferences", {
    theme: "auto",
    phases: false,
    confirm,
    cards: true,
    replay: "once",
  });
}
