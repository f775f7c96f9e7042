/** What the server says of lessons. */

import type { Setup } from "../types";

export interface Listing {
  id: string;
  title: string;
  summary: string;
  steps: number;
}

export type Control = { name: string; label: string } & (
  { kind: "switch"; value: boolean } | { kind: "number"; value: number; min: number; max: number }
);

export type Task =
  | { kind: "move" | "number" }
  | { kind: "choice"; options: string[] }
  | { kind: "program"; starter: string; gates: string[] | null; most_gates: number | null }
  | { kind: "experiment"; backend: string; controls: Control[] };

export interface Step {
  number: number;
  html: string;
  position: Setup | null;
  qasm: string | null;
  task: Task | null;
}

export interface Lesson {
  id: string;
  title: string;
  steps: Step[];
  /** The file to hand in, but for its `student` and `answers`. */
  download: object;
}

export interface Fault {
  line: number;
  column: number;
  length: number;
  message: string;
}

export type Ket = { bits: string; text: string }[];

export interface Verdict {
  passed: boolean;
  message: string;
  remark: string;
  marks: Fault[];
  failing: { wires: string[]; input: Ket; expected: Ket; obtained: Ket } | null;
}

export interface Finding {
  backend: string;
  origin: string;
  circuits: string[];
  figures: {
    label: string;
    value: number;
    error: number;
    reference: number;
    reference_label: string;
  }[];
  table: { columns: string[]; rows: string[][] };
  conclusion: string;
  /** If so, its verdict repeats the conclusion. */
  passed: boolean;
  answer: string;
}
