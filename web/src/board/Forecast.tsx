/** What a move would do, in words and bars. */

import type { VNode } from "preact";

import type { DrawnBoard, MovePreview } from "../types";
import { Bars, Outcomes } from "../ui/figures";
import { counted, degrees, percent } from "../words";
import type { Gesture } from "./hand";

function occupancy({ pieces }: DrawnBoard, square: string): number {
  return pieces.reduce((sum, piece) => sum + (piece.square === square ? piece.chance : 0), 0);
}

/** The new chance of each square that the move names, or whose chance it changes. Clouds are left out. */
export function changes(
  before: DrawnBoard,
  after: DrawnBoard,
  gesture: Gesture,
): [square: string, chance: number][] {
  const loose = [...before.pieces, ...after.pieces]
    .filter((piece) => piece.quantum && !piece.name)
    .map((piece) => piece.square);
  const differs = (square: string) =>
    Math.abs(occupancy(after, square) - occupancy(before, square)) > 1e-9;
  const isClassical = gesture.tool === "move" && !loose.some(differs);
  const squares = new Set(isClassical ? [] : [...gesture.squares, ...loose.filter(differs)]);
  return [...squares].map((square) => [square, occupancy(after, square)]);
}

export function Forecast({
  preview,
  before,
  gesture,
}: {
  preview: MovePreview;
  before: DrawnBoard;
  gesture: Gesture;
}): VNode {
  const [first, ...later] = preview.questions;
  if (first) {
    return (
      <>
        <p>
          It measures: {first.question}{" "}
          {later.length > 0 && `It asks ${counted(later.length, "other question")} too.`}
        </p>
        <Outcomes outcomes={first.outcomes} />
      </>
    );
  }
  const after = preview.board ? changes(before, preview.board, gesture) : [];
  const [a, b] = gesture.squares.map(
    (square) => before.pieces.find((piece) => piece.square === square)?.phase,
  );
  return (
    <>
      {gesture.tool === "merge" && a !== undefined && b !== undefined && (
        <p>
          The parts meet with phases {degrees(a)} and {degrees(b)}, and interfere.
        </p>
      )}
      {after.length ? (
        <Bars
          most={3}
          bars={after.map(([name, chance]) => ({
            name,
            chance,
            note: `was ${percent(occupancy(before, name))}`,
          }))}
        />
      ) : (
        <p class="quiet">Nothing is measured.</p>
      )}
    </>
  );
}
