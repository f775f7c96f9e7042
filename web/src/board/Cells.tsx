/** The board of a game of one's own: named cells, and its moves as buttons. Clicking cells narrows those. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import { usePreferences } from "../stored";
import type {
  DrawnPiece,
  CellLayout,
  MovePreview,
  Position,
  PositionRequest,
  PositionView,
} from "../types";
import { percent } from "../words";
import { Forecast } from "./Forecast";
import { on } from "./Grid";
import type { Gesture } from "./hand";

/** More moves than this wait until a cell has narrowed them, or until they are asked for. */
const MOST_BUTTONS = 24;

function Holding({ piece }: { piece: DrawnPiece }): VNode {
  return (
    <span class={`holding ${piece.side}`} style={{ "--chance": piece.chance }}>
      <span class="letter">{piece.glyph}</span>
      {piece.quantum && <small>{percent(piece.chance)}</small>}
    </span>
  );
}

export function CellGrid({
  layout: { rows, kinds },
  pieces,
  chosen = [],
  open = [],
  onTouch,
}: {
  layout: CellLayout;
  pieces: DrawnPiece[];
  chosen?: string[];
  /** The cells that some move could take next. */
  open?: string[];
  /** Without it the grid is only a picture. */
  onTouch?: (cell: string) => void;
}): VNode {
  const draw = (cell: string, row: number, column: number) => {
    const own = on(cell, pieces);
    const style = { gridRow: row + 1, gridColumn: column + 1 };
    const classes = `cell ${own.some((piece) => piece.quantum) ? "uncertain" : ""} ${open.includes(cell) ? "open" : ""}`;
    const contents = (
      <>
        <span class="name">{cell}</span>
        <span class="holdings">
          {own.map((piece) => (
            <Holding key={piece.letter} piece={piece} />
          ))}
        </span>
      </>
    );
    const words = own.map(
      (piece) => `${kinds[piece.letter]}${piece.quantum ? ` ${percent(piece.chance)}` : ""}`,
    );
    return onTouch ? (
      <button
        key={cell}
        type="button"
        class={classes}
        style={style}
        data-square={cell}
        aria-label={[cell, ...words].join(", ")}
        aria-pressed={chosen.includes(cell)}
        onClick={() => onTouch(cell)}
      >
        {contents}
      </button>
    ) : (
      <span key={cell} class={classes} style={style}>
        {contents}
      </span>
    );
  };
  return (
    <div
      class="cells"
      role="group"
      aria-label="Board"
      style={{ "--columns": Math.max(...rows.map((row) => row.length)), "--rows": rows.length }}
    >
      {rows.flatMap((names, row) => names.map((cell, column) => cell && draw(cell, row, column)))}
    </div>
  );
}

export function CellTable({
  view,
  layout,
  position,
  onPlay,
}: {
  view: PositionView;
  layout: CellLayout;
  position: Position;
  /** Without it the board is only looked at. */
  onPlay?: (move: string) => void;
}): VNode {
  const [preferences] = usePreferences();
  const stamp = view.moves.join(" ");
  const blank = { stamp, chosen: [] as string[], pointed: "", showsAll: false };
  const [stored, store] = useState(blank);
  const hand = stored.stamp === stamp ? stored : blank;
  const { chosen } = hand;

  const cells = layout.rows.flat().filter(Boolean);
  const gestures = (onPlay ? view.gestures : []).map(([move, tool, places]): Gesture => ({
    move,
    tool,
    squares: places.split(" ").flatMap((place) => (place && cells[Number(place)]) || []),
  }));
  const using = (some: string[]) =>
    gestures.filter(({ squares }) => some.every((cell) => squares.includes(cell)));
  /** The one move that is on just these cells. Their order counts only if it must. */
  const spelt = (some: string[]) => {
    const exact = using(some).filter(({ squares }) => squares.length === some.length);
    const ordered = exact.filter(({ squares }) => squares.every((cell, at) => cell === some[at]));
    return [exact, ordered].find((found) => found.length === 1)?.[0];
  };
  const play = (move: string) => (store(blank), onPlay?.(move));
  const touch = (cell: string) => {
    const isAgain = chosen.includes(cell);
    const more = using([...chosen, cell]).length ? [...chosen, cell] : [cell];
    const next = isAgain ? chosen : more;
    const found = spelt(next);
    const isWhole = isAgain || using(next).every(({ squares }) => squares.length === next.length);
    if (found && isWhole && !preferences.confirm) return play(found.move);
    store({ ...blank, chosen: isAgain || !using(next).length ? [] : next });
  };

  const offered = using(chosen).toSorted((a, b) => a.squares.length - b.squares.length);
  const shown = hand.showsAll ? offered : offered.slice(0, MOST_BUTTONS);
  const gesture =
    offered.find(({ move }) => move === hand.pointed) ??
    (chosen.length ? spelt(chosen) : undefined);
  const answer = useAnswer<MovePreview>(
    gesture ? "look" : null,
    gesture && ({ position, for: "preview", move: gesture.move } satisfies PositionRequest),
    stamp,
    60,
  );
  const point = (move: string) => () => store({ ...hand, pointed: move });
  return (
    <div class="table">
      <CellGrid
        layout={layout}
        pieces={view.board.pieces}
        chosen={chosen}
        open={offered.flatMap(({ squares }) => squares)}
        onTouch={touch}
      />
      <div class="under">
        <div class="row" role="group" aria-label="Legal moves">
          {shown.map(({ move }) => (
            <button
              key={move}
              type="button"
              onClick={() => play(move)}
              onPointerEnter={point(move)}
              onFocus={point(move)}
              onPointerLeave={point("")}
            >
              {move}
            </button>
          ))}
          {shown.length < offered.length && (
            <button type="button" class="plain" onClick={() => store({ ...hand, showsAll: true })}>
              {offered.length - shown.length} more
            </button>
          )}
          {chosen.length > 0 && (
            <button type="button" class="plain" onClick={() => store(blank)}>
              Cancel
            </button>
          )}
        </div>
        <div class="forecast" aria-live="polite">
          {gesture && answer.isFresh && answer.value && (
            <Forecast preview={answer.value} before={view.board} gesture={gesture} />
          )}
        </div>
      </div>
    </div>
  );
}
