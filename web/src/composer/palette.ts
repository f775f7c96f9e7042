/** The gates that can be picked up. */

import type { GateKind, WrittenGate } from "../types";

/** A gate with the controls that come with it or, with no `kind`, a control by itself. */
export interface Tool {
  label: string;
  /** For those who cannot see the label. */
  name: string;
  kind?: GateKind;
  controls: boolean[];
}

const USUAL = "x h z s sdg t tdg p ry swap iswap iswapdg sqrt_iswap sqrt_iswapdg cx ccx cz".split(
  " ",
);

const DOTS: Tool[] = [
  { label: "●", name: "Control on 1", controls: [true] },
  { label: "○", name: "Control on 0", controls: [false] },
];

/** A name has a `c` or a `negc` for each control. */
function toolNamed(name: string, kinds: GateKind[]): Tool[] {
  const [, prefix = "", bare] = /^((?:c|negc)*)(.*)$/.exec(name) ?? [];
  const kind = kinds.find((own) => own.name === bare);
  const controls = (prefix.match(/negc|c/g) ?? []).map((own) => own === "c");
  const label = controls.map((on) => (on ? "C" : "○")).join("") + (kind?.symbol ?? "");
  return kind ? [{ label, name: label, kind, controls }] : [];
}

export function ends({ kind, controls }: Tool): number {
  return controls.length + (kind?.qubits ?? 0);
}

/** Those that an exercise allows, or else the usual ones. */
export function toolsFor(allowed: string[] | null, kinds: GateKind[], wires: number): Tool[] {
  const gates = (allowed ?? USUAL).flatMap((name) => toolNamed(name, kinds));
  return [...gates.filter((tool) => ends(tool) <= wires), ...(allowed ? [] : DOTS)];
}

/** The controls take the first wires, and the targets the rest. */
export function gateOn({ controls }: Tool, kind: GateKind, wires: number[]): WrittenGate {
  return {
    name: kind.name,
    angles: Array.from({ length: kind.angles }, () => "pi/2").join(", "),
    controls: controls.map((on, place) => [wires[place] ?? 0, on]),
    targets: wires.slice(controls.length),
  };
}
