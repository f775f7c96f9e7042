/** The tabs beside the board. */

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { Lit } from "../board/Table";
import { CircuitPanel, type Subject } from "../circuit/CircuitPanel";
import { Lab } from "../circuit/Lab";
import type { Position, PositionView, Side } from "../types";
import { Segments } from "../ui/controls";
import { Boards } from "./Boards";
import { Measurements } from "./Measurements";
import { Cards } from "./Pieces";

interface Props {
  view: PositionView;
  position: Position;
  bottom: Side;
  revision: number;
  lit: Lit;
  onLight: (lit: Lit) => void;
}

/** The number and text of the move whose measurements are news: the one that waits, or one of the last two. */
function measured({ moves, pending, secret }: PositionView): [number, string] | undefined {
  const all = pending ? [...moves, `${pending}@`] : moves;
  const index = all.findLastIndex((text) => text.includes("@"));
  return secret || index < 0 || index < all.length - 2 ? undefined : [index + 1, all[index] ?? ""];
}

/** A merge that leaves nothing uncertain still has a circuit, which tests the interference. */
function hasJustMerged({ moves }: PositionView): boolean {
  return /^([a-p]\d+){2}\^/.test(moves.at(-1) ?? "");
}

export function Panels({ view, position, bottom, revision, lit, onLight }: Props): VNode {
  const own =
    view.fields.bits !== undefined ? ["Pieces"] : view.fields.alerts ? ["Both boards"] : [];
  const tabs = [...own, "Circuit", "Noise lab"];
  const [tab, setTab] = useState(tabs[0] ?? "");
  const [subject, setSubject] = useState<Subject & { stamp?: string }>({});
  const stamp = view.moves.join(" ");
  useEffect(() => setSubject({}), [stamp]);
  const study = (chosen: Subject) => (setSubject({ ...chosen, stamp }), setTab("Circuit"));
  const { measurement, piece } = subject.stamp === stamp ? subject : ({} as Subject);
  // A move that waits is not yet among those of the position.
  const whole = "key" in position ? { key: position.key } : position;
  const news = measured(view);
  return (
    <>
      {news && (
        <Measurements
          position={whole}
          number={news[0]}
          stamp={`${revision} ${news[1]}`}
          onCircuit={(which) => study({ measurement: [news[0], which] })}
        />
      )}
      <section class="card panels" aria-label="Behind the board">
        <Segments
          label="Panel"
          value={tab}
          choices={tabs.map((name) => [name, name])}
          onChange={setTab}
        />
        {tab === "Pieces" && (
          <Cards view={view} onLight={onLight} onCircuit={(piece) => study({ piece })} />
        )}
        {tab === "Both boards" && <Boards view={view} bottom={bottom} />}
        {tab === "Circuit" && (
          <CircuitPanel
            position={measurement ? whole : position}
            stamp={stamp}
            subject={{ measurement, piece }}
            onLeaveSubject={() => setSubject({})}
            lit={lit}
            onLight={onLight}
          />
        )}
        {tab === "Noise lab" && (
          <Lab
            position={position}
            stamp={stamp}
            isQuantum={view.board.pieces.some((piece) => piece.quantum) || hasJustMerged(view)}
          />
        )}
      </section>
    </>
  );
}
