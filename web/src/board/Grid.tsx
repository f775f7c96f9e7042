/** A board that is only looked at, and the parts that the playable one shares with it. */

import type { VNode } from "preact";

import type { DrawnPiece, Side } from "../types";
import { Geometry } from "./geometry";
import { Occupants } from "./Occupants";

export function shade(square: string): string {
  return (square.charCodeAt(0) + Number(square.slice(1))) % 2 ? "light" : "dark";
}

export function on(square: string, pieces: DrawnPiece[]): DrawnPiece[] {
  return pieces.filter((piece) => piece.square === square);
}

export function Picture({
  size,
  pieces,
  label,
  bottom = "white",
  hasDials = false,
  hasNames = false,
}: {
  size: number;
  pieces: DrawnPiece[];
  label: string;
  bottom?: Side;
  hasDials?: boolean;
  /** Whether its edges name the ranks and the files, as White sees them. */
  hasNames?: boolean;
}): VNode {
  return (
    <div class="board picture" style={{ "--squares": size }} role="img" aria-label={label}>
      {new Geometry(size, bottom).squares().map((square) => (
        <span key={square} class={`square ${shade(square)}`}>
          {hasNames && square[0] === "a" && <span class="rank" data-text={square.slice(1)} />}
          {hasNames && square.slice(1) === "1" && <span class="file" data-text={square[0]} />}
          <Occupants pieces={on(square, pieces)} hasDials={hasDials} />
        </span>
      ))}
    </div>
  );
}
