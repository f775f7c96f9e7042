/** Experiments, which may wait in a provider's queue. Each goes on under its name while the page shows something else. */

import { useEffect, useRef, useState } from "preact/hooks";

import { ask, pause, reason, Refusal } from "./api";
import { keep, recall } from "./stored";
import type { TaskReply } from "./types";

type Reply = TaskReply<unknown>;

interface Standing<T> {
  result?: T;
  error?: string;
  /** There is one while it runs. */
  status?: string;
}

export interface Task<T> extends Standing<T> {
  start: (path: string, body: unknown) => void;
  leave: () => void;
}

const runs = new Map<string, Standing<unknown> & { latest?: object }>();
const changes = new EventTarget();

interface Request {
  path: string;
  body: unknown;
}

/** Those that wait, each with the server's id, so that a reload finds them again. */
const waiting = () =>
  recall<Record<string, (Request & { id: string }) | undefined>>("experiments", {});
const leave = (id?: string) =>
  void (id && ask(`tasks/${id}`, undefined, { method: "DELETE" }).catch(() => undefined));

/** A server that has restarted knows no id, but takes up the same paid job for the same request. */
async function poll(id: string, { path, body }: Request): Promise<Reply> {
  try {
    return await ask<Reply>(`tasks/${id}`);
  } catch (error) {
    if (!(error instanceof Refusal)) {
      await pause(1000);
      return { task: id, status: reason(error) };
    }
    if (error.status !== 404) throw error;
    return ask<Reply>(`${path}?resume=true`, body);
  }
}

async function follow(name: string, request: Request, first: Promise<Reply>): Promise<void> {
  const latest = {};
  const isLatest = () => runs.get(name)?.latest === latest;
  const tell = (standing: Standing<unknown>, id?: string) => {
    runs.set(name, { ...standing, latest });
    if (waiting()[name]?.id !== id)
      keep("experiments", { ...waiting(), [name]: id ? { ...request, id } : undefined });
    changes.dispatchEvent(new Event(name));
  };
  tell({ result: runs.get(name)?.result, status: "running" });
  try {
    let reply = await first;
    for (; "task" in reply; reply = await poll(reply.task, request)) {
      if (!isLatest()) return leave(reply.task);
      tell({ result: runs.get(name)?.result, status: reply.status }, reply.task);
    }
    if (isLatest()) tell(reply);
  } catch (error) {
    if (isLatest()) tell({ error: reason(error) });
  }
}

/** Starting another of the same name leaves the last. */
export function start(name: string, path: string, body: unknown): void {
  leave(waiting()[name]?.id);
  void follow(name, { path, body }, ask<Reply>(path, body));
}

/** Drops the results of those whose names begin with a prefix. */
export function forgetResults(prefix: string): void {
  for (const name of runs.keys()) if (name.startsWith(prefix)) runs.delete(name);
}

export function useTask<T>(name: string, onResult?: (result: T) => void): Task<T> {
  const [, redraw] = useState(0);
  useEffect(() => {
    const listener = () => redraw((count) => count + 1);
    const left = waiting()[name];
    changes.addEventListener(name, listener);
    if (left && !runs.has(name)) void follow(name, left, poll(left.id, left));
    return () => changes.removeEventListener(name, listener);
  }, [name]);
  const standing = (runs.get(name) ?? {}) as Standing<T>;
  const told = useRef<T | undefined>(undefined);
  useEffect(() => {
    if (standing.result && standing.result !== told.current)
      onResult?.((told.current = standing.result));
  });
  return {
    ...standing,
    start: (path, body) => start(name, path, body),
    leave: () => leave(waiting()[name]?.id),
  };
}
