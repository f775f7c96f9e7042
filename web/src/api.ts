/** Requests to the server, and hooks that follow them. */

import { createContext } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { Menu } from "./types";
import { capital } from "./words";

export const MenuContext = createContext<Menu>({
  games: [],
  backends: [],
  devices: [],
  most_shots: 0,
  option_limits: {},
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

export const pause = (time: number): Promise<unknown> =>
  new Promise((done) => setTimeout(done, time));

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

/** In milliseconds, between tries while the server cannot be reached. */
const RETRY = 1500;

/**
 * The answer to a request, asked again whenever that or its `stamp` changes, and until the server can
 * be reached. A null path asks nothing.
 */
export function useAnswer<T>(
  path: string | null,
  body?: unknown,
  stamp = "",
  delay = 0,
): Answer<T> {
  const file = body instanceof Blob ? body : undefined;
  const text = JSON.stringify(body) as string | undefined;
  const request = `${path} ${text} ${stamp}`;
  const [answer, setAnswer] = useState<{ request?: string; value?: T; error?: string }>({});
  useEffect(() => {
    if (path === null) return;
    const leaving = new AbortController();
    const keep = (got: { value?: T; error?: string }) =>
      leaving.signal.aborted || setAnswer({ request, ...got });
    const fail = (error: unknown) => {
      keep({ error: reason(error) });
      if (!(error instanceof Refusal || leaving.signal.aborted)) timer = setTimeout(send, RETRY);
    };
    const send = (): void =>
      void ask<T>(path, file ?? (text && JSON.parse(text)), { signal: leaving.signal }).then(
        (value) => keep({ value }),
        fail,
      );
    let timer = setTimeout(send, delay);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [path, file, text, request, delay]);
  return path === null ? { isFresh: true } : { ...answer, isFresh: answer.request === request };
}

/**
 * Why a request failed, for as long as that is news: until the `stamp` changes or, if the server could
 * not be reached, until it can. Reporting nothing clears it.
 */
export function useProblem(stamp?: unknown): [string | undefined, (error?: unknown) => void] {
  const [failure, setFailure] = useState<{ error: unknown; stamp: unknown; time: number }>();
  const latest = useRef(stamp);
  latest.current = stamp;
  const isLost = failure && !(failure.error instanceof Refusal);
  const probe = useAnswer(isLost ? "menu" : null, undefined, String(failure?.time), RETRY);
  const isOver = !failure || failure.stamp !== stamp || (probe.isFresh && !!probe.value);
  const report = (error?: unknown) =>
    setFailure(error ? { error, stamp: latest.current, time: Date.now() } : undefined);
  return [isOver ? undefined : reason(failure.error), report];
}
