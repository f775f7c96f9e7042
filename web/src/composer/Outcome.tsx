/** What a circuit makes: its amplitudes, and the same on a small board. */

import type { VNode } from "preact";

import { Picture } from "../board/Grid";
import { Amplitudes } from "../circuit/Circuit";
import type { CircuitState, DrawnPiece } from "../types";
import { percent } from "../words";

function pieces({ wires, chances, terms }: CircuitState): DrawnPiece[] {
  return wires.flatMap((square, wire) => {
    const chance = chances[wire] ?? 0;
    if (!/^[a-p]([1-9]|1[0-6])$/.test(square) || chance < 1e-9) return [];
    const likeliest = terms.find(({ ones }) => ones.includes(wire));
    return {
      square,
      file: square.charCodeAt(0) - 97,
      rank: Number(square.slice(1)) - 1,
      side: "white",
      glyph: "●",
      letter: "w",
      chance,
      quantum: chance < 1 - 1e-9,
      phase: likeliest && Math.atan2(likeliest.im, likeliest.re),
    };
  });
}

export function Outcome({ state }: { state: CircuitState }): VNode {
  const all = pieces({ ...state, chances: state.chances.map(() => 1) });
  const shown = pieces(state);
  const words = shown.map(({ square, chance }) => `${square} ${percent(chance)}`).join(", ");
  return (
    <div class="outcome">
      {all.length > 0 && (
        <Picture
          size={Math.max(8, ...all.flatMap(({ file, rank }) => [file + 1, rank + 1]))}
          pieces={shown}
          label={`Board: ${words || "empty"}`}
          hasDials
        />
      )}
      <Amplitudes state={state} />
    </div>
  );
}
