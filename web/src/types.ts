/** What the server sends. All rules are there; the page only draws these. */

export type Side = "white" | "black";
export type Tool = "move" | "split" | "merge" | "pair" | "collapse";
export type Mode = "literal" | "faithful" | "compact";
export type Options = Record<string, string>;
export type Chances = Record<string, number>;

export interface OptionSpec {
  name: string;
  default: string;
  meaning: string;
  choices: string[];
}

export interface About {
  name: string;
  summary: string;
  options: OptionSpec[];
  agents: [name: string, label: string][];
  secret: boolean;
}

export interface Menu {
  games: About[];
  backends: { name: string; paid: boolean }[];
  devices: string[];
  most_shots: number;
}

export interface Setup {
  game: string;
  options?: Options;
  moves?: string[];
  measurements?: unknown[];
}

export type Position = { key: string; at?: number } | Setup;

export interface Piece {
  square: string;
  side: Side;
  glyph: string;
  letter: string;
  chance: number;
  quantum: boolean;
  mark?: string;
  name?: string;
  phase?: number;
  /** Other squares' chances if this piece is really there. */
  given?: Chances | null;
}

export interface Board {
  size: number;
  pieces: Piece[];
  notes: string[];
}

export interface Fields {
  clouds?: { name: string; kind: string; chances: Chances; bits: number }[];
  suspects?: Record<string, { possibilities: Chances; bits: number }>;
  cards?: Record<string, { chances: Chances; if_occupied: Chances }>;
  tries?: Chances;
  refused?: string[];
  report?: { moved: string | null; check: boolean; gained: string[]; lost: string[] };
  method?: string;
  uncertain?: number;
  bits?: number;
  taken?: string[];
  lost?: string[];
  lead?: number;
  alerts?: Record<Side, "none" | "threat" | "check">;
  displaced?: { square: string } | null;
}

export interface View {
  game: string;
  options: Options;
  moves: string[];
  movers: Side[];
  told: string | null;
  pending: string | null;
  turn: Side;
  status: "ongoing" | "draw" | Side;
  ending: string | null;
  player: Side;
  /** Whether the true moves stay on the server. */
  secret: boolean;
  blind: boolean;
  board: Board;
  gestures: [move: string, tool: Tool, squares: string][];
  fields: Fields;
}

export type Job =
  | { stage: "starting" }
  | { stage: "waiting"; status: string; since: number }
  | { stage: "stuck"; reason: string };

export interface State {
  version: number;
  now: number;
  sides: Side[];
  maker: boolean;
  apart: boolean;
  watch: string;
  invitations: { side: Side; key: string }[];
  takeback: Side | null;
  agents: Record<Side, string>;
  backend: string;
  mode: Mode;
  job: Job | null;
  view: View;
}

export interface Invitation {
  version: number;
  invitation: string;
  sides: Side[];
}

export interface Outcome {
  name: string;
  chance: number;
  meaning: string;
  occupied: string[];
}

export interface Question {
  question: string;
  outcomes: Outcome[];
}

export interface Preview {
  board: Board | null;
  questions: Question[];
}

export interface Measurement extends Question {
  outcome: number | null;
  credit: string | null;
  rejected: number;
  bitstring: string | null;
  bits: string[];
  mode: Mode;
}

export type Mark =
  | { kind: "gate"; with: [name: string, angles: string] }
  | { kind: "control"; with: boolean }
  | { kind: "measure"; with: string }
  | { kind: "flip" | "swap" | "fence" };

export interface Item {
  gate: number | null;
  marks: [row: number, mark: Mark][];
}

export interface Layout {
  title: string;
  wires: string[];
  groups: { caption: string; columns: Item[][] }[];
  gates: number;
}

export interface Drawn {
  diagram: Layout;
  qasm: string;
  qubits: number;
  depth: number;
  two_qubit_gates: number;
  error_free_chance: number | null;
  mode?: Mode;
}

export interface Terms {
  terms: { ones: number[]; re: number; im: number }[];
  count: number;
}

export interface Figures {
  shots: number;
  invalid: number;
  invalid_interval: [number, number];
  tvd: number;
  tvd_interval: [number, number];
  tvd_filtered: number | null;
  shot_noise_95: number;
}

export interface CircuitReport extends Figures {
  title: string;
  two_qubit_gates: number;
  counts: Record<string, number>;
  outcomes: Record<string, string>;
  odds: Chances;
}

export interface Comparison {
  report: {
    title: string;
    backends: (Figures & { backend: string; origin: string; circuits: CircuitReport[] })[];
  };
  html: string;
}
