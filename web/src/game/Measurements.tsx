/** A move's measurements: the odds, who decided, the bitstring, and how that became the board. */

import type { VNode } from "preact";

import { useAnswer } from "../api";
import type { MeasurementView, Position, PositionRequest } from "../types";
import { Bars } from "../ui/figures";
import { capital, counted } from "../words";

/** Bit 0 is on the right, as in Qiskit. */
function Bitstring({ bitstring, labels }: { bitstring: string; labels: string[] }): VNode {
  return (
    <span class="bitstring">
      {[...bitstring].map((bit, place) => (
        <span key={place} class={bit === "1" ? "one" : undefined}>
          <b>{bit}</b>
          <small>
            {labels[bitstring.length - 1 - place] || `c${bitstring.length - 1 - place}`}
          </small>
        </span>
      ))}
    </span>
  );
}

function Story({
  measurement,
  onCircuit,
}: {
  measurement: MeasurementView;
  onCircuit: () => void;
}): VNode {
  const { outcomes, outcome, credit, rejected, bitstring, bits, mode, cut } = measurement;
  const chosen = outcomes[outcome ?? -1];
  return (
    <>
      <Bars
        most={4}
        bars={outcomes.map((own) => ({ ...own, note: own.meaning, isChosen: own === chosen }))}
      />
      <div class="row">
        {chosen && (
          <p class="decoding">
            <span>{credit ? `${credit} returned` : "The record gives"}</span>
            {bitstring && <Bitstring bitstring={bitstring} labels={bits} />}
            <span>
              {bitstring && "which names"} <code>@{chosen.name}</code>
              {rejected > 0 && `, after ${counted(rejected, "invalid shot")}`}.
            </span>
          </p>
        )}
        <button type="button" title={`It is compiled in ${mode} mode`} onClick={onCircuit}>
          Its circuit
        </button>
      </div>
      {cut && <p class="quiet">{cut}</p>}
    </>
  );
}

/** A long meaning waits among the odds below. */
function verdict({ outcomes, outcome }: MeasurementView): string {
  const chosen = outcomes[outcome ?? -1];
  if (!chosen) return "Not decided yet.";
  return chosen.meaning.length > 40 ? `@${chosen.name}` : `${capital(chosen.meaning)}.`;
}

interface Props {
  position: Position;
  number: number;
  text: string;
  onCircuit: (which: number) => void;
}

export function Measurements({ position, number, text, onCircuit }: Props): VNode | null {
  const { value } = useAnswer<MeasurementView[]>(
    "look",
    { position, for: "measurements", number } satisfies PositionRequest,
    text,
  );
  if (!value?.length) return null;
  return (
    <section class="card measurements" aria-label="Measurement">
      <h2>
        Move {number}: {counted(value.length, "measurement")}
      </h2>
      <div class={value.length > 2 ? "many" : undefined}>
        {value.map((measurement, which) => (
          <details
            key={`${number} ${which}`}
            open={value.length <= 2 || measurement.outcome === null}
          >
            <summary>
              {measurement.question} <strong>{verdict(measurement)}</strong>
            </summary>
            <Story measurement={measurement} onCircuit={() => onCircuit(which)} />
          </details>
        ))}
      </div>
    </section>
  );
}
