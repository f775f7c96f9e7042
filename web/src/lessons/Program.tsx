import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { Lit } from "../board/Table";
import { Circuit } from "../circuit/Circuit";
import type { Drawn } from "../types";

/** OpenQASM, drawn. Its amplitudes appear once it is stepped through, or at once if it `isOpen`. */
export function Program({
  qasm,
  isOpen = false,
}: {
  qasm: string;
  isOpen?: boolean;
}): VNode | null {
  const [lit, setLit] = useState<Lit>({});
  const { value, error } = useAnswer<Drawn>("programs", { qasm });
  if (error) return <p class="quiet">It cannot be drawn. {error}.</p>;
  return value?.diagram.gates ? (
    <Circuit
      circuit={value}
      source={["programs", { qasm }]}
      isOpen={isOpen}
      lit={lit}
      onLight={setLit}
    />
  ) : null;
}
