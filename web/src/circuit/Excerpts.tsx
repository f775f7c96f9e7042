/** Chooses a piece or a range of moves, to see only its wires. */

import type { VNode } from "preact";

import type { CircuitChoice, DrawnCircuit } from "../types";
import { Select } from "../ui/controls";

export type Excerpt = Pick<CircuitChoice, "square" | "moves">;

interface Props {
  circuits: DrawnCircuit[];
  excerpt: Excerpt;
  onChange: (excerpt: Excerpt) => void;
}

export function Excerpts({ circuits, excerpt, onChange }: Props): VNode {
  const squares = circuits.filter(({ moves }) => moves.length).flatMap((own) => own.squares);
  const numbers = [...new Set(circuits.flatMap(({ moves }) => moves))].sort((a, b) => a - b);
  const [first, last] = excerpt.moves ?? [numbers[0] ?? 0, numbers.at(-1) ?? 0];
  const choices = numbers.map((number) => [`${number}`, `${number}`] as const);
  const range = (first: number, last: number) => {
    const isAll = first === numbers[0] && last === numbers.at(-1);
    onChange({ ...excerpt, moves: isAll ? undefined : [first, last] });
  };
  return (
    <>
      {squares.length > 2 && (
        <Select
          label="Piece"
          value={excerpt.square ?? ""}
          choices={[["", "all"], ...squares.toSorted().map((own) => [own, `on ${own}`] as const)]}
          onChange={(square) => onChange({ ...excerpt, square: square || undefined })}
        />
      )}
      {numbers.length > 1 && (
        <>
          <Select
            label="From move"
            value={`${first}`}
            choices={choices}
            onChange={(own) => range(Number(own), Math.max(last, Number(own)))}
          />
          <Select
            label="To move"
            value={`${last}`}
            choices={choices}
            onChange={(own) => range(Math.min(first, Number(own)), Number(own))}
          />
        </>
      )}
    </>
  );
}
