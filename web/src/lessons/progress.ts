/** A student's work, kept in their browser. */

import { keep, recall, useStored } from "../stored";

export interface Progress {
  /** By step number: what is being typed, what was last judged, and whether that passed. */
  drafts: Record<number, string>;
  answers: Record<number, string>;
  passed: Record<number, boolean>;
  isComplete: boolean;
}

/** Picks this student's variant of every lesson. A teacher can set one with `?seed=` in a lesson's address. */
export function ownSeed(): number {
  const student = recall("student", { seed: Math.floor(Math.random() * 1e6) });
  if (!("seed" in recall("student", {}))) keep("student", student);
  return student.seed;
}

export function useProgress(
  id: string,
  seed: number,
): [Progress, (change: Partial<Progress>) => void] {
  return useStored<Progress>(`lesson.${id}.${seed}`, {
    drafts: {},
    answers: {},
    passed: {},
    isComplete: false,
  });
}
