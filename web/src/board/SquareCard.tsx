/** What may be on a square, and what would follow if it were. */

import type { VNode } from "preact";

import type { DrawnPiece, GameFields } from "../types";
import { capital, KINDS, percent } from "../words";
import { describe } from "./Occupants";

interface Props {
  square: string;
  pieces: DrawnPiece[];
  card?: NonNullable<GameFields["cards"]>[string];
}

export function SquareCard({ square, pieces, card }: Props): VNode {
  if (card) {
    return (
      <table class="square-card">
        <thead>
          <tr>
            <th>On {square}</th>
            <th>Chance</th>
            <th>If occupied</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(card.chances).map(([kind, chance]) => (
            <tr key={kind}>
              <th scope="row">{KINDS[kind] ?? kind}</th>
              <td>{percent(chance)}</td>
              <td>{kind in card.if_occupied ? percent(card.if_occupied[kind] ?? 0) : "–"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    );
  }
  const bonds = Object.entries(pieces[0]?.given ?? {});
  return (
    <>
      <p>
        <code>{square}</code> {capital(describe(pieces, !pieces[0]?.mark))}.
      </p>
      {bonds.length > 0 && (
        <p>
          Entangled with it, if it is found here:{" "}
          {bonds.map(([other, chance]) => `${other} ${percent(chance)}`).join(", ")}.
        </p>
      )}
    </>
  );
}
