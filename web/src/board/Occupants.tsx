/** All that may stand on one square. */

import type { VNode } from "preact";

import type { DrawnPiece } from "../types";
import { Dial } from "../ui/figures";
import { degrees, kindOf, percent } from "../words";
import { Figure } from "./Figure";

/** A cloud's fainter squares get only their heat. */
const LEAST_DRAWN = 0.04;

export function describe(pieces: DrawnPiece[], withPhase: boolean): string {
  const one = (piece: DrawnPiece) => {
    const board = piece.mark ? ` on board ${piece.mark}` : "";
    const chance = piece.quantum && !piece.mark ? ` ${percent(piece.chance)}` : "";
    const phase = withPhase && piece.phase !== undefined ? ` at ${degrees(piece.phase)}` : "";
    return `${piece.side} ${kindOf(piece)}${board}${chance}${phase}`;
  };
  return pieces.slice(0, 4).map(one).join(", ");
}

function Ghost({
  piece,
  place,
  hasDial,
}: {
  piece: DrawnPiece;
  place: string;
  hasDial: boolean;
}): VNode {
  const { chance, phase, mark, name } = piece;
  const style = { "--chance": chance, "--size": name ? 0.42 + 0.58 * Math.sqrt(chance) : 1 };
  return (
    <span class={`piece ghost ${place}`} style={style}>
      {!name && (
        <svg class="ring" viewBox="0 0 100 100" aria-hidden="true">
          <circle cx="50" cy="50" r="45" class="rest" />
          <circle cx="50" cy="50" r="45" pathLength={1} stroke-dasharray={`${chance} 1`} />
        </svg>
      )}
      <Figure kind={kindOf(piece)} side={piece.side} />
      <span class={mark ? "chance letter" : "chance"}>{mark ?? percent(chance)}</span>
      {hasDial && phase !== undefined && <Dial phase={phase} />}
    </span>
  );
}

export function Occupants({
  pieces,
  hasDials,
}: {
  pieces: DrawnPiece[];
  hasDials: boolean;
}): VNode | null {
  const [first] = pieces;
  if (!first) return null;
  if (!first.quantum) {
    return (
      <span class="piece">
        <Figure kind={kindOf(first)} side={first.side} />
      </span>
    );
  }
  if (first.name) {
    const heat = Math.sqrt(
      Math.min(
        1,
        pieces.reduce((sum, piece) => sum + piece.chance, 0),
      ),
    );
    return (
      <>
        <span class="heat" style={{ "--share": `${6 + 84 * heat}%` }} />
        {first.chance >= LEAST_DRAWN ? (
          <Ghost piece={first} place="" hasDial={hasDials} />
        ) : (
          <span class="speck" />
        )}
      </>
    );
  }
  const places = pieces.length > 1 ? ["upper", "lower"] : [""];
  return (
    <>
      {pieces.slice(0, 2).map((piece, index) => (
        <Ghost key={index} piece={piece} place={places[index] ?? ""} hasDial={hasDials} />
      ))}
      {pieces.length > 2 && <span class="others">+{pieces.length - 2}</span>}
    </>
  );
}
