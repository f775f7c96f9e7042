/** The drawing that is edited: a row for each wire, and a button for each place on it. */

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";

import { Symbol, widthOf } from "../circuit/Diagram";
import type { Mark } from "../types";
import type { Cell, Draft } from "./edits";
import type { Drag } from "./useDrag";

const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function inWords(mark: Mark): string {
  if (mark.kind === "gate") return mark.with[0] + (mark.with[1] && `(${mark.with[1]})`);
  if (mark.kind === "control") return `control on ${Number(mark.with)}`;
  return { flip: "X", swap: "SWAP", measure: "measurement", fence: "barrier", state: "" }[
    mark.kind
  ];
}

interface Props {
  draft: Draft;
  /** The wires that start as 1. Without `onFlip`, they cannot be changed. */
  ones: number[];
  onFlip?: (wire: number) => void;
  chosen: Cell[];
  drag: Drag;
  onTouch: (cell: Cell) => void;
  onDrop: (from: Cell, to?: Cell) => void;
  onDelete: (cell: Cell) => void;
}

export function Wires({
  draft,
  ones,
  onFlip,
  chosen,
  drag,
  onTouch,
  onDrop,
  onDelete,
}: Props): VNode {
  const { wires, statements } = draft;
  const frame = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState<Cell>({ column: Infinity, wire: 0 });
  const entry = {
    column: Math.min(focused.column, statements.length),
    wire: Math.min(focused.wire, wires.length - 1),
  };
  const key = (event: KeyboardEvent, cell: Cell) => {
    const step = STEPS[event.key];
    if (event.key === "Delete" || event.key === "Backspace") onDelete(cell);
    if (!step) return;
    event.preventDefault();
    const next = `[data-cell="${cell.column + step[0]} ${cell.wire + step[1]}"]`;
    frame.current?.querySelector<HTMLElement>(next)?.focus();
  };
  const drawColumn = (column: number) => {
    const { marks = [], gate } = statements[column] ?? {};
    const rows = marks.map(([wire]) => wire);
    const [top, bottom] = [Math.min(...rows), Math.max(...rows)];
    const isJoined = !!gate || marks[0]?.[1].kind === "gate";
    const width = 14 + Math.max(30, ...marks.map(([, mark]) => widthOf(mark)));
    const drawCell = (name: string, wire: number) => {
      const cell = { column, wire };
      const isIt = (other?: Cell) => other?.column === column && other.wire === wire;
      const mark = marks.find(([own]) => own === wire)?.[1];
      const place = column < statements.length ? `gate ${column + 1}` : "at the end";
      return (
        <button
          key={wire}
          type="button"
          class={`place ${mark ? "filled" : ""} ${isIt(drag.carried?.over) ? "over" : ""}`}
          data-cell={`${column} ${wire}`}
          tabIndex={isIt(entry) ? 0 : -1}
          aria-label={[name, place, mark && inWords(mark)].filter(Boolean).join(", ")}
          aria-pressed={chosen.some(isIt)}
          onFocus={() => setFocused(cell)}
          onKeyDown={(event) => key(event, cell)}
          onClick={(event) => drag.isAfterDrag(event) || onTouch(cell)}
          {...(mark && drag.handle(inWords(mark), (to) => onDrop(cell, to)))}
        >
          <svg
            viewBox={`${-width / 2} -22 ${width} 44`}
            style={{ width: `${width / 16}rem` }}
            aria-hidden="true"
          >
            {isJoined && wire > top && wire <= bottom && <path d="M0 0v-22" />}
            {isJoined && wire >= top && wire < bottom && <path d="M0 0v22" />}
            {mark && <Symbol mark={mark} />}
          </svg>
        </button>
      );
    };
    return (
      <div key={column} class="column">
        {wires.map(drawCell)}
      </div>
    );
  };
  return (
    <div class="diagram wires">
      <div class="column names">
        {wires.map((name, wire) => (
          <span key={wire}>
            {name}
            {onFlip && (
              <button
                type="button"
                aria-label={`${name} starts occupied`}
                aria-pressed={ones.includes(wire)}
                onClick={() => onFlip(wire)}
              >
                |{Number(ones.includes(wire))}⟩
              </button>
            )}
          </span>
        ))}
      </div>
      <div
        ref={frame}
        class="scroll"
        role="group"
        aria-label="Circuit. The arrow keys move between places, Enter touches one, and Delete clears it."
      >
        {Array.from({ length: statements.length + 1 }, (_, column) => drawColumn(column))}
      </div>
    </div>
  );
}
