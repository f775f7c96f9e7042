/** A student's work, kept in their browser. */

import { forget, keep, recall, useStored } from "../stored";
import { forgetResults } from "../tasks";

export interface Progress {
  /** By step number: what is being typed, the answer to hand in, and whether that passed. */
  drafts: Record<number, string>;
  answers: Record<number, string>;
  passed: Record<number, boolean>;
  isComplete: boolean;
}

interface Student {
  name: string;
  /** Picks their variant of every lesson. */
  seed?: number;
  /** By lesson, the seed that a teacher's link last gave in its place. */
  seeds: Record<string, number>;
}

const NOTHING: Progress = { drafts: {}, answers: {}, passed: {}, isComplete: false };
const NOBODY: Student = { name: "", seeds: {} };

export function useStudent(): [Student, (change: Partial<Student>) => void] {
  return useStored("student", NOBODY);
}

/** The seed of the variant that this student works on, given the id in the lesson's address. */
export function seedOf(id: string): number {
  const student = recall("student", NOBODY);
  const seed = student.seed ?? Math.floor(Math.random() * 1e6);
  if (student.seed === undefined) keep("student", { ...student, seed });
  return student.seeds[id] ?? seed;
}

/** Makes room for another student. */
export function startAfresh(): void {
  forgetResults("lessons/");
  forget("lesson.");
  keep("student", {});
}

/** A change is worked out from what is kept by then, since a verdict may come late. */
export function useProgress(
  id: string,
  seed: number,
): [Progress, (change: (now: Progress) => Partial<Progress>) => void] {
  const name = `lesson.${id}.${seed}`;
  const [progress, record] = useStored(name, NOTHING);
  return [progress, (change) => record(change(recall(name, NOTHING)))];
}
