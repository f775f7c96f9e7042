/** The sandbox's program, which any circuit on the page can become. */

import { keep, recall } from "../stored";
import { withNamedWires } from "./edits";

export interface Sandbox {
  qasm: string;
  /** What was there before another circuit was opened. */
  earlier?: string;
}

export const FIRST: Sandbox = {
  qasm: 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit c3;\nqubit b4;\nqubit d4;\n\nx c3;\n',
};

export function openInSandbox(qasm: string): void {
  keep("sandbox", { qasm: withNamedWires(qasm), earlier: recall("sandbox", FIRST).qasm });
  location.hash = "#/composer";
}
