/** A step's board, on which a student may make moves. */

import type { VNode } from "preact";

import { useAnswer } from "../api";
import { type Lit, Table } from "../board/Table";
import { usePreferences } from "../stored";
import type { MovePreview, PositionRequest, PositionView, Setup } from "../types";
import { Check, Problem } from "../ui/controls";
import { Bars } from "../ui/figures";

/** A step's position after a student's moves. The last of them is only `next` if it would measure. */
export interface Played {
  position: Setup;
  next?: string;
  question?: MovePreview["questions"][number];
  error?: string;
}

export function usePlayed(setup: Setup | null, moves: string[]): Played | undefined {
  const after = (count: number) =>
    setup && { ...setup, moves: [...(setup.moves ?? []), ...moves.slice(0, count)] };
  const before = after(Math.max(0, moves.length - 1));
  const last = moves.at(-1);
  const { value, error, isFresh } = useAnswer<MovePreview>(
    last ? "look" : null,
    before && last && ({ position: before, for: "preview", move: last } satisfies PositionRequest),
  );
  if (!before) return undefined;
  if (!last || !isFresh || !value) return { position: before, error: isFresh ? error : undefined };
  const [question] = value.questions;
  return question
    ? { position: before, next: last, question }
    : { position: after(moves.length) ?? before };
}

interface Props {
  played: Played;
  onPlay?: (move: string) => void;
  lit: Lit;
  onLight: (lit: Lit) => void;
}

export function Example({
  played: { position, next, question, error },
  onPlay,
  lit,
  onLight,
}: Props): VNode {
  const looked = useAnswer<PositionView>("look", {
    position,
    for: "view",
  } satisfies PositionRequest);
  const [{ phases }, prefer] = usePreferences();
  const view = looked.value;
  return (
    <div class="example">
      <Problem
        text={(looked.error ?? error) && `The board cannot be shown. ${looked.error ?? error}.`}
      />
      {view && (
        <Table
          view={view}
          position={position}
          bottom={view.player}
          lit={lit}
          onLight={onLight}
          onPlay={looked.isFresh && !next ? onPlay : undefined}
        />
      )}
      {question && (
        <>
          <p>
            {next} measures: {question.question}
          </p>
          <Bars
            bars={question.outcomes.map(({ name, chance, meaning }) => ({
              name,
              chance,
              note: meaning,
            }))}
          />
        </>
      )}
      {view && <Check label="Phases" value={phases} onChange={(phases) => prefer({ phases })} />}
    </div>
  );
}
