/** Slides pieces from where they were. Which pieces those are is read from the boards before and after. */

import type { DrawnPiece, PositionView } from "../types";
import { squaresIn } from "../words";
import type { Geometry } from "./geometry";

export interface Motion {
  slides: [from: string, to: string][];
  /** Whether it is a hidden move, and each slide only a possibility. */
  isGuess: boolean;
  repeats?: boolean;
}

/** The square where a cloud or a hidden piece began, which is its name. */
export function identity(piece: DrawnPiece): string | undefined {
  return piece.name?.slice(-2);
}

function hiddenMotion(before: PositionView | undefined, now: PositionView): Motion {
  const moved = now.fields.report?.moved;
  const slides = now.board.pieces.flatMap((piece): Motion["slides"] => {
    const name = identity(piece);
    if (!name || (moved && name !== moved)) return [];
    const was = before?.board.pieces.filter((old) => identity(old) === name) ?? [];
    // When the report names no piece, only a new possibility tells of a move.
    if (!moved && (!before || was.some((old) => old.square === piece.square))) return [];
    const [origin] = was
      .filter((old) => old.square !== piece.square)
      .sort((a, b) => b.chance - a.chance);
    return origin ? [[origin.square, piece.square]] : [];
  });
  return { slides, isGuess: true };
}

export function motionBetween(
  before: PositionView | undefined,
  now: PositionView,
): Motion | undefined {
  const text = now.moves.at(-1);
  const side = now.movers.at(-1);
  if (!text || !before) return undefined;
  if (now.blind && side !== now.player) return hiddenMotion(before, now);
  const weight = ({ board }: PositionView, square: string) =>
    board.pieces.reduce(
      (sum, piece) => sum + (piece.square === square && piece.side === side ? piece.chance : 0),
      0,
    );
  const squares = squaresIn(text);
  const gain = (square: string) => weight(now, square) - weight(before, square);
  const slides = squares.flatMap((to, place): Motion["slides"] => {
    const from = squares.slice(0, place).findLast((square) => gain(square) < -1e-9);
    return from && gain(to) > 1e-9 ? [[from, to]] : [];
  });
  return { slides, isGuess: false };
}

/** Starts the slides, and returns what stops them. */
export function animate(
  board: HTMLElement,
  geometry: Geometry,
  { slides, isGuess, repeats }: Motion,
): () => void {
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const running = (isCalm ? [] : slides).flatMap(([from, to]) => {
    const [x, y] = geometry.place(from);
    const [toX, toY] = geometry.place(to);
    const side = board.clientWidth / geometry.size;
    const frames = [
      {
        translate: `${(x - toX) * side}px ${(y - toY) * side}px`,
        easing: "ease-in-out",
        zIndex: 3,
      },
      { translate: "0 0", offset: isGuess ? 0.45 : 1, zIndex: 3 },
    ];
    const timing = { duration: isGuess ? 1800 : 220, iterations: repeats ? Infinity : 1 };
    return [...board.querySelectorAll(`[data-square="${to}"] .piece`)].map((piece) =>
      piece.animate(frames, timing),
    );
  });
  return () => running.forEach((animation) => animation.cancel());
}
