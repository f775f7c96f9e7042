import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { Lit } from "../board/Table";
import { Circuit } from "../circuit/Circuit";
import type { Drawn } from "../types";

/** OpenQASM, drawn. Its amplitudes appear once it is stepped through. */
export function Program({ qasm }: { qasm: string }): VNode | null {
  const [lit, setLit] = useState<Lit>({});
  const { value, error } = useAnswer<Drawn>("programs", { qasm });
  if (error) return <p class="quiet">It cannot be drawn. {error}.</p>;
  return value?.diagram.gates ? (
    <Circuit
      circuit={value}
      source={["programs", { qasm }]}
      isOpen={false}
      lit={lit}
      onLight={setLit}
    />
  ) : null;
}
