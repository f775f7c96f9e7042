/** The circuits of a position, or of one measurement, beside the board. */

import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";

import { MenuContext, useAnswer } from "../api";
import type { Lit } from "../board/Table";
import { useStored } from "../stored";
import type { CircuitChoice, DrawnCircuit, Position, PositionRequest } from "../types";
import { Check, Problem, Segments, Select } from "../ui/controls";
import { capital } from "../words";
import { Circuit } from "./Circuit";
import { type Excerpt, Excerpts } from "./Excerpts";

export interface Subject {
  measurement?: [move: number, which: number];
  piece?: string;
  /** A move that has not been made, whose first measurement it is. */
  next?: string;
}

const STYLES = {
  literal: "The rules' own gates, move by move.",
  faithful: "The same history in as few gates as known inputs allow.",
  compact: "The present odds, prepared directly.",
  device: "The faithful circuit in a processor's own gates and qubits.",
};
type Style = keyof typeof STYLES;

interface Props {
  position: Position;
  stamp: string;
  subject: Subject;
  onLeaveSubject: () => void;
  lit: Lit;
  onLight: (lit: Lit) => void;
}

const latestMove = ({ moves }: DrawnCircuit) => moves.at(-1) ?? 0;

function legend(style: Style, circuits: DrawnCircuit[]): string {
  if (!circuits.length) return "Nothing is uncertain here, so there are no gates.";
  const hasHistory = circuits.some((circuit) => latestMove(circuit) > 0);
  if (hasHistory || style === "compact") return STYLES[style];
  return `This state is prepared directly, not move by move${style === "device" ? ", in a processor's own gates" : ""}.`;
}

export function CircuitPanel({
  position,
  stamp,
  subject,
  onLeaveSubject,
  lit,
  onLight,
}: Props): VNode {
  const { devices } = useContext(MenuContext);
  const [{ style, device }, change] = useStored<{ style: Style; device: string }>("circuit", {
    style: "literal",
    device: devices[0] ?? "",
  });
  const [open, setOpen] = useState(false);
  // A piece or a range of moves belongs to one position.
  const [kept, setExcerpt] = useState<Excerpt & { stamp?: string }>({});
  const { square, moves } = kept.stamp === stamp ? kept : ({} as Excerpt);
  const choice: CircuitChoice = {
    ...subject,
    open,
    square,
    moves,
    ...(style === "device" ? { mode: "faithful", device } : { mode: style }),
  };
  const { value, error, isFresh } = useAnswer<DrawnCircuit[]>(
    "look",
    { position, for: "circuits", choice } satisfies PositionRequest,
    stamp,
  );
  const parts = [...(value ?? []).entries()]
    .filter(([, own]) => own.diagram.gates)
    .sort((a, b) => latestMove(b[1]) - latestMove(a[1]));
  const shown = parts.filter(([, own]) => own.diagram.wires.length);
  const hasState = shown.some(([, { diagram }]) =>
    diagram.groups.some(({ caption }) => caption.endsWith(". checkpoint")),
  );
  return (
    <>
      <div class="row">
        <Segments
          label="Kind of circuit"
          value={style}
          choices={Object.keys(STYLES).map((own) => [own as Style, capital(own)])}
          onChange={(style) => change({ style })}
        />
        {style === "device" && (
          <Select
            label="Device"
            value={device}
            choices={devices.map((name) => [name, name])}
            onChange={(device) => change({ device })}
          />
        )}
        {(subject.measurement ?? subject.piece) && (
          <button type="button" onClick={onLeaveSubject}>
            Back to the position
          </button>
        )}
      </div>
      <div class="row">
        <Excerpts
          circuits={value ?? []}
          excerpt={{ square, moves }}
          onChange={(excerpt) => setExcerpt({ ...excerpt, stamp })}
        />
        {hasState && style !== "device" && (
          <Check label="Open the prepared state" value={open} onChange={setOpen} />
        )}
      </div>
      <p class="quiet">
        {value &&
          legend(
            style,
            parts.map(([, circuit]) => circuit),
          )}
      </p>
      <Problem text={error} />
      {shown.map(([part, circuit], place) => (
        <Circuit
          key={place}
          circuit={circuit}
          source={
            isFresh
              ? ["look", (done) => ({ position, for: "amplitudes", choice, part, done })]
              : null
          }
          isOpen={place === 0}
          lit={lit}
          onLight={onLight}
          onOpenState={() => setOpen(true)}
        />
      ))}
    </>
  );
}
