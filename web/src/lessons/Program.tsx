import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { Lit } from "../board/Table";
import { Circuit } from "../circuit/Circuit";
import type { DrawnCircuit, ProgramRequest } from "../types";

/** OpenQASM, drawn. Its amplitudes appear once it is stepped through. */
export function Program({ qasm }: { qasm: string }): VNode | null {
  const [lit, setLit] = useState<Lit>({});
  const { value, error } = useAnswer<DrawnCircuit>("programs", { qasm } satisfies ProgramRequest);
  if (error) return <p class="quiet">It cannot be drawn. {error}.</p>;
  return value?.diagram.gates ? (
    <Circuit
      circuit={value}
      source={["programs", (done) => ({ qasm, done })]}
      isOpen={false}
      lit={lit}
      onLight={setLit}
    />
  ) : null;
}
