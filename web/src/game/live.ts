/** Follows a game on the server, through lost connections and restarts. */

import { useCallback, useEffect, useRef, useState } from "preact/hooks";

import { ask, pause, reason, Refusal, useProblem } from "../api";
import type { Action, GameState, StateReply } from "../types";

export interface Live {
  state?: StateReply;
  /** Why there is no news. */
  trouble?: string;
  /** Why the last action was refused. */
  refusal?: string;
  act: (action: Action) => void;
}

/** A browser has few connections to one server, so a hidden tab gives its own up. */
function whenVisible(): Promise<unknown> {
  if (!document.hidden) return Promise.resolve();
  return new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
}

export function useLive(key: string): Live {
  const [state, setState] = useState<StateReply>();
  const [trouble, setTrouble] = useState<string>();
  const [refusal, refuse] = useProblem(state?.version);
  const sending = useRef(new Set<string>());
  const version = useRef<number | undefined>(undefined);
  const accept = useCallback((next: StateReply) => {
    if (next.version === version.current) return;
    version.current = next.version;
    setState(next);
  }, []);

  useEffect(() => {
    const leaving = new AbortController();
    const follow = async () => {
      for (let isLost = true; !leaving.signal.aborted;) {
        const known = version.current;
        try {
          const next = await ask<StateReply>(
            `games/${key}${isLost ? "" : `?after=${known}`}`,
            undefined,
            { signal: leaving.signal },
          );
          // An action's own answer may have overtaken this one.
          if (known === version.current || next.version > (version.current ?? 0)) accept(next);
          // Taking an invitation ends its key, so there is no news to wait for.
          if ("invitation" in next) return;
          isLost = false;
          setTrouble(undefined);
        } catch (error) {
          isLost = true;
          setTrouble(reason(error));
          if (error instanceof Refusal && error.status === 404) return;
          await pause(1000);
        }
        await whenVisible();
      }
    };
    void follow();
    return () => leaving.abort();
  }, [key, accept]);

  const act = (action: Action) => {
    const text = JSON.stringify(action);
    if (sending.current.has(text)) return;
    sending.current.add(text);
    refuse();
    ask<GameState>(`games/${key}`, action)
      .then((next) => next.version > (version.current ?? 0) && accept(next), refuse)
      .finally(() => sending.current.delete(text));
  };
  return { state, trouble, refusal, act };
}
