/** One circuit: its diagram, its amplitudes gate by gate, and its OpenQASM. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { Lit } from "../board/Table";
import { openInSandbox } from "../composer/opening";
import type { CircuitState, DrawnCircuit, PositionRequest, ProgramRequest } from "../types";
import { CopyButton, download, Scroll } from "../ui/controls";
import { Dial } from "../ui/figures";
import { counted, percent } from "../words";
import { Diagram } from "./Diagram";

export function Amplitudes({ state: { terms, count, wires } }: { state: CircuitState }): VNode {
  return (
    <Scroll label="Amplitudes">
      <table class="amplitudes">
        <thead>
          <tr>
            <th title="The top wire is the rightmost bit, as in Qiskit">State</th>
            <th>Wires at 1</th>
            <th>Amplitude</th>
            <th>Chance</th>
          </tr>
        </thead>
        <tbody>
          {terms.map(({ ones, re, im, exact }) => (
            <tr key={ones.join()}>
              <td>
                <code>
                  |
                  {wires
                    .map((_, wire) => Number(ones.includes(wire)))
                    .reverse()
                    .join("")}
                  ⟩
                </code>
              </td>
              <td>{ones.map((wire) => wires[wire]).join(", ") || "none"}</td>
              <td>
                <Dial phase={Math.atan2(im, re)} chance={re * re + im * im} />{" "}
                {exact.replaceAll("-", "−")}
              </td>
              <td>{percent(re * re + im * im)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {count > terms.length && (
        <p class="quiet">and {counted(count - terms.length, "smaller term")}</p>
      )}
    </Scroll>
  );
}

interface Props {
  circuit: DrawnCircuit;
  /** Where to ask for its amplitudes, given how many gates have acted. */
  source: [path: string, body: (done: number) => PositionRequest | ProgramRequest] | null;
  /** Whether to show them before any step is taken. */
  isOpen: boolean;
  lit: Lit;
  onLight: (lit: Lit) => void;
  onOpenState?: () => void;
}

export function Circuit({ circuit, source, isOpen, lit, onLight, onOpenState }: Props): VNode {
  const { diagram, qasm, error_free_chance: clean } = circuit;
  const [step, setStep] = useState<{ qasm: string; done: number }>();
  const isStepped = step?.qasm === qasm;
  const done = isStepped ? step.done : diagram.gates;
  const go = (to: number) => setStep({ qasm, done: Math.max(0, Math.min(diagram.gates, to)) });
  const isAsked = source && (isOpen || isStepped);
  const state = useAnswer<CircuitState>(isAsked ? source[0] : null, source?.[1](done), qasm, 30);
  return (
    <figure class="circuit">
      <figcaption>
        <strong>
          {diagram.title.replace(/^[\w-]+: (.)/, (_, first: string) => first.toUpperCase())}
        </strong>{" "}
        <span class="quiet">
          {counted(circuit.qubits, "qubit")}, depth {circuit.depth},{" "}
          {counted(circuit.two_qubit_gates, "multi-qubit gate")}
          {clean !== null && `; about ${percent(clean)} of shots free of error`}
        </span>
      </figcaption>
      {circuit.cut && <p class="quiet">{circuit.cut}</p>}
      <Diagram
        layout={diagram}
        done={done}
        lit={lit}
        onLight={onLight}
        onStep={go}
        onOpen={onOpenState}
      />
      <div class="row">
        <button type="button" aria-label="Previous gate" onClick={() => go(done - 1)}>
          ‹
        </button>
        <input
          type="range"
          aria-label="Gates done"
          min={0}
          max={diagram.gates}
          value={done}
          onInput={(event) => go(event.currentTarget.valueAsNumber)}
        />
        <button type="button" aria-label="Next gate" onClick={() => go(done + 1)}>
          ›
        </button>
        <span class="quiet number">
          {done} of {diagram.gates}
        </span>
        <CopyButton text={qasm} label="Copy OpenQASM" />
        <button type="button" onClick={() => download("circuit.qasm", qasm)}>
          Download
        </button>
        {clean === null && (
          <button type="button" onClick={() => openInSandbox(qasm)}>
            Open in the composer
          </button>
        )}
      </div>
      {diagram.notes.length > 0 && (
        <ul class="key-lines quiet" aria-label="Key">
          {diagram.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      {state.value && <Amplitudes state={state.value} />}
      {state.error && <p class="quiet">No amplitudes. {state.error}.</p>}
    </figure>
  );
}
