/** Changes to a program's text, one statement at a time. Comments and all else stay as they were. */

import type { Composition, GateKind, WrittenGate } from "../types";

/** A place in the drawing. Each statement has a column, and one more is empty. */
export interface Cell {
  column: number;
  wire: number;
}

/** A program, with what the server made of just that text. */
export interface Draft extends Composition {
  text: string;
}

/** The controlled gates that have names of their own. */
const SHORT = ["cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz", "cswap", "ccx"];

function spelt({ name, angles, targets, controls }: WrittenGate, wires: string[]): string {
  const short = "c".repeat(controls.length) + name;
  const modifiers = controls.map(([, on]) => (on ? "ctrl @ " : "negctrl @ ")).join("");
  const call = controls.every(([, on]) => on) && SHORT.includes(short) ? short : modifiers + name;
  const operands = [...controls.map(([wire]) => wire), ...targets].map((wire) => wires[wire]);
  return `${call}${angles && `(${angles})`} ${operands.join(", ")};`;
}

function inserted({ text, statements }: Draft, column: number, source: string): string {
  const start = statements[column]?.start;
  if (start === undefined) return `${text.trimEnd()}\n${source}\n`;
  return `${text.slice(0, start)}${source}\n${text.slice(start)}`;
}

function replaced({ text, statements }: Draft, column: number, source: string): string {
  const { start = 0, end = 0 } = statements[column] ?? {};
  const before = text.slice(0, start);
  const isAlone = !source && /(^|\n)$/.test(before);
  return before + source + text.slice(end).replace(isAlone ? /^[ \t]*\r?\n?/ : /^/, "");
}

export function added(draft: Draft, column: number, gate: WrittenGate, kind: GateKind): string {
  const text = inserted(draft, column, spelt(gate, draft.wires));
  if (!kind.definition || new RegExp(`gate\\s+${kind.name}\\b`).test(text)) return text;
  return text.replace(/^(?=qubit|qreg)/m, `${kind.definition}\n`);
}

export function rewritten(draft: Draft, column: number, gate: WrittenGate): string {
  return replaced(draft, column, spelt(gate, draft.wires));
}

/** Takes away a control, or else the whole statement. */
export function removed(draft: Draft, { column, wire }: Cell): string {
  const gate = draft.statements[column]?.gate;
  if (!gate?.controls.some(([own]) => own === wire)) return replaced(draft, column, "");
  return rewritten(draft, column, {
    ...gate,
    controls: gate.controls.filter(([own]) => own !== wire),
  });
}

/** Adds a control to the gate of a column, or changes the one that is there. */
export function controlled(draft: Draft, { column, wire }: Cell, on: boolean): string | undefined {
  const gate = draft.statements[column]?.gate;
  if (!gate || gate.targets.includes(wire)) return undefined;
  const others = gate.controls.filter(([own]) => own !== wire);
  return rewritten(draft, column, { ...gate, controls: [...others, [wire, on]] });
}

/** One end of a gate goes to another wire, and the whole of it to another column. */
export function moved(draft: Draft, from: Cell, to: Cell): string {
  const statement = draft.statements[from.column];
  if (!statement) return draft.text;
  const { gate, start, end } = statement;
  const swap = (wire: number) =>
    wire === from.wire ? to.wire : wire === to.wire ? from.wire : wire;
  const source =
    gate && from.wire !== to.wire
      ? spelt(
          {
            ...gate,
            targets: gate.targets.map(swap),
            controls: gate.controls.map(([wire, on]) => [swap(wire), on]),
          },
          draft.wires,
        )
      : draft.text.slice(start, end);
  if (to.column === from.column) return replaced(draft, from.column, source);
  // The later change comes first, so that the place of the earlier one stays right.
  if (to.column > from.column) {
    return replaced({ ...draft, text: inserted(draft, to.column + 1, source) }, from.column, "");
  }
  return inserted({ ...draft, text: replaced(draft, from.column, "") }, to.column, source);
}

export function withWire(text: string, name: string): string {
  const last = [...text.matchAll(/^(qubit|qreg)\b.*$/gm)].at(-1);
  const place = last ? last.index + last[0].length : text.trimEnd().length;
  return `${text.slice(0, place)}\nqubit ${name};${text.slice(place)}`;
}

/** One of ketboard's own programs, with each qubit declared under the label that its comment gives. */
export function withNamedWires(qasm: string): string {
  const size = Number(/^qubit\[(\d+)\] q;$/m.exec(qasm)?.[1] ?? 0);
  const labels = new Map(
    [...qasm.matchAll(/^\/\/ q\[(\d+)\]: (.*)$/gm)].map((own) => [own[1], own[2]]),
  );
  const names: string[] = [];
  for (let qubit = 0; qubit < size; qubit++) {
    const words = labels.get(`${qubit}`)?.match(/[\p{L}\d]+/gu) ?? [];
    let name = words.join("_").replace(/^(?=\d|c?$)/, `q${qubit}`);
    while (names.includes(name)) name += "_";
    names.push(name);
  }
  return qasm
    .replace(/^\/\/ q\[\d+\]: .*\n/gm, "")
    .replace(/^qubit\[\d+\] q;$/m, names.map((name) => `qubit ${name};`).join("\n"))
    .replace(/\bq\[(\d+)\]/g, (_, qubit: string) => names[Number(qubit)] ?? "");
}
