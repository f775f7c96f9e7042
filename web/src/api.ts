/** Requests to the server, and hooks that follow them. */

import { createContext } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

import type { Menu } from "./types";
import { capital } from "./words";

export const MenuContext = createContext<Menu>({
  games: [],
  backends: [],
  devices: [],
  most_shots: 0,
});

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(capital(message));
  }
}

export function reason(error: unknown): string {
  return error instanceof Refusal ? error.message : "The server cannot be reached";
}

/** With a body it is a POST. */
export async function ask<T>(path: string, body?: unknown, init: RequestInit = {}): Promise<T> {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const post = { method: "POST", body: sent, headers: { "content-type": "application/json" } };
  const response = await fetch(`api/${path}`, { ...(body === undefined ? {} : post), ...init });
  if (response.status === 413) throw new Refusal("That is too large for this server", 413);
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return (await response.json()) as T;
}

export interface Answer<T> {
  /** The last answer stays until the next has come, so that nothing flickers. */
  value?: T;
  error?: string;
  isFresh: boolean;
}

/** The answer to a request, asked again whenever that or its `stamp` changes. A null path asks nothing. */
export function useAnswer<T>(
  path: string | null,
  body?: unknown,
  stamp = "",
  delay = 0,
): Answer<T> {
  const text = JSON.stringify(body) as string | undefined;
  const request = `${path} ${text} ${stamp}`;
  const [answer, setAnswer] = useState<{ request?: string; value?: T; error?: string }>({});
  useEffect(() => {
    if (path === null) return;
    const leaving = new AbortController();
    const keep = (got: { value?: T; error?: string }) =>
      leaving.signal.aborted || setAnswer({ request, ...got });
    const timer = setTimeout(() => {
      ask<T>(path, text && JSON.parse(text), { signal: leaving.signal }).then(
        (value) => keep({ value }),
        (error) => keep({ error: reason(error) }),
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [path, text, request, delay]);
  return path === null ? { isFresh: true } : { ...answer, isFresh: answer.request === request };
}

export interface Task<T> {
  result?: T;
  error?: string;
  /** There is one while it runs. */
  status?: string;
  start: (path: string, body: unknown) => void;
  leave: () => void;
}

/** An experiment, which may wait in a provider's queue. Starting another leaves the last. */
export function useTask<T>(onResult?: (result: T) => void): Task<T> {
  const [state, setState] = useState<{ result?: T; error?: string; status?: string }>({});
  const latest = useRef<{ id?: string }>({});
  const listener = useRef(onResult);
  listener.current = onResult;
  const leave = useCallback(() => {
    const { id } = latest.current;
    if (id) ask(`tasks/${id}`, undefined, { method: "DELETE" }).catch(() => undefined);
  }, []);
  const start = useCallback(
    (path: string, body: unknown) => {
      type Report = { result: T } | { task: string; status: string };
      leave();
      const own: { id?: string } = (latest.current = {});
      const follow = async () => {
        let report = await ask<Report>(path, body);
        while ("task" in report && own === latest.current) {
          const { task, status } = report;
          own.id = task;
          setState((last) => ({ result: last.result, status }));
          report = await ask<Report>(`tasks/${task}`);
        }
        own.id = undefined;
        if (own !== latest.current || !("result" in report)) return;
        setState({ result: report.result });
        listener.current?.(report.result);
      };
      setState((last) => ({ result: last.result, status: "running" }));
      follow().catch((error) => own === latest.current && setState({ error: reason(error) }));
    },
    [leave],
  );
  return { ...state, start, leave };
}
