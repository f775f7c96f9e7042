/** A move's measurements: the odds, who decided, the bitstring, and how that became the board. */

import type { VNode } from "preact";

import { useAnswer } from "../api";
import type { MeasurementView, Position, PositionRequest } from "../types";
import { Outcomes } from "../ui/figures";
import { capital, counted } from "../words";

/** Bit 0 is on the right, as in Qiskit. */
function Bitstring({ bitstring, labels }: { bitstring: string; labels: string[] }): VNode {
  return (
    <span class="bitstring">
      {[...bitstring].map((bit, place) => (
        <span key={place} class={bit === "1" ? "one" : undefined}>
          <b>{bit}</b>
          <small>
            {labels[bitstring.length - 1 - place] || `bit ${bitstring.length - 1 - place}`}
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
      <Outcomes outcomes={outcomes} chosen={chosen} />
      <div class="row">
        {chosen && (
          <p class="decoding">
            <span>{credit ? `${credit} returned` : "The record gives"}</span>
            {bitstring && <Bitstring bitstring={bitstring} labels={bits} />}
            <span>
              {bitstring ? "which stands for the ticked outcome" : "the ticked outcome"}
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

function verdict({ outcomes, outcome }: MeasurementView): string {
  const chosen = outcomes[outcome ?? -1];
  if (!chosen) return "Not decided yet.";
  return `${capital(chosen.meaning)}.`;
}

interface Props {
  position: Position;
  number: number;
  /** It changes whenever the move may have. */
  stamp: string;
  onCircuit: (which: number) => void;
}

export function Measurements({ position, number, stamp, onCircuit }: Props): VNode | null {
  const { value, isFresh } = useAnswer<MeasurementView[]>(
    "look",
    { position, for: "measurements", number } satisfies PositionRequest,
    stamp,
  );
  if (!isFresh || !value?.length) return null;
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
