/** A board with its tools, and under it a word on whatever is pointed at. Games and lessons share it. */

import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";

import { useAnswer } from "../api";
import { usePreferences } from "../stored";
import type {
  DrawnPiece,
  MovePreview,
  Position,
  PositionRequest,
  PositionView,
  Side,
} from "../types";
import { Segments } from "../ui/controls";
import { capital, KINDS, percent, squaresIn } from "../words";
import type { Arrow } from "./Arrows";
import { Board, type Displaced } from "./Board";
import { changes, Forecast } from "./Forecast";
import { Geometry } from "./geometry";
import { on } from "./Grid";
import { arrowsOf, useHand } from "./hand";
import { identity, type Motion } from "./motion";
import { offeredMoves, Offers } from "./Offers";
import { usePrompt } from "./prompt";
import { SquareCard } from "./SquareCard";

/** What is pointed at, anywhere on the page. Each part lights its own share of it. */
export interface Lit {
  squares?: string[];
  move?: number;
  /** A cloud or a hidden piece, to be shown alone. */
  piece?: string;
}

interface Props {
  view: PositionView;
  position: Position;
  bottom: Side;
  lit: Lit;
  onLight: (lit: Lit) => void;
  /** Without it the board is only looked at. */
  onPlay?: (move: string) => void;
  hint?: string;
  motion?: Motion;
  /** Whether phases show, whatever the preference. */
  hasDials?: boolean;
}

const NONE: PositionView["gestures"] = [];

/** A word for the square of each king that is attacked. */
function alerts({ board, fields, turn, check }: PositionView): Record<string, string> {
  const level = (side: Side) =>
    fields.alerts?.[side] ?? (side === turn && check > 0 ? "check" : "none");
  const kings = board.pieces.filter((piece) => piece.glyph === "♚" && level(piece.side) !== "none");
  return Object.fromEntries(kings.map((king) => [king.square, level(king.side)]));
}

function displacedGhost({ fields: { displaced }, turn }: PositionView): Displaced | undefined {
  const kind = KINDS[displaced?.piece.toUpperCase() ?? ""] ?? "";
  return displaced ? { square: displaced.square, kind, side: turn } : undefined;
}

export function Table({
  view,
  position,
  bottom,
  lit,
  onLight,
  onPlay,
  hint,
  motion,
  hasDials = false,
}: Props): VNode {
  const [preferences] = usePreferences();
  const [pointed, setPointed] = useState<string>();
  const stamp = view.moves.join(" ");
  const hand = useHand(onPlay ? view.gestures : NONE, stamp, preferences.confirm, (move) =>
    onPlay?.(move),
  );
  const geometry = useMemo(() => new Geometry(view.board.size, bottom), [view.board.size, bottom]);

  const [planned] = hand.offered.length ? hand.offered : hand.completedBy(pointed ?? "");
  const gesture = hand.gestures.find(
    (own) => own.move === planned && own.squares[0] === hand.path[0],
  );
  const answer = useAnswer<MovePreview>(
    gesture && !view.secret ? "look" : null,
    gesture && ({ position, for: "preview", move: gesture.move } satisfies PositionRequest),
    stamp,
    60,
  );
  const preview = answer.isFresh ? answer.value : undefined;
  // A finger cannot point at a piece without picking it up.
  const studied =
    pointed && hand.path.every((square) => square === pointed)
      ? on(pointed, view.board.pieces).filter((piece) => piece.quantum)
      : [];
  const bonds = Object.entries(studied[0]?.given ?? {});
  const alone = lit.piece ?? (studied[0] && identity(studied[0]));
  const isShown = (piece: DrawnPiece) =>
    !lit.piece || !piece.quantum || identity(piece) === lit.piece;

  const forecast = gesture && preview?.board ? changes(view.board, preview.board, gesture) : bonds;
  // Every ghost has the same chance, and its letter says more.
  const chances = view.fields.alerts ? [] : forecast;
  const warnings = alerts(view);
  const hinted = hand.gestures.find((own) => own.move === hint);
  const arrows: Arrow[] = [
    ...(motion?.isGuess
      ? motion.slides.map(([from, to]): Arrow => ({ from, to, kind: "maybe" }))
      : []),
    ...(view.fields.refused ?? []).flatMap((move) =>
      arrowsOf({ tool: "move", squares: squaresIn(move) }, "refused"),
    ),
    ...(hinted ? arrowsOf(hinted, "hint") : []),
    ...arrowsOf(gesture ?? { tool: hand.tool, squares: hand.path }, "plan"),
    ...bonds.map(([to]): Arrow => ({ from: pointed ?? to, to, kind: "bond" })),
  ];
  const point = (square: string | undefined) => {
    if (square === pointed) return;
    setPointed(square);
    onLight(square ? { squares: [square] } : {});
  };
  const hasButtons = !view.fields.displaced && offeredMoves(hand, view).length > 0;
  const prompt = usePrompt(hand, view, position);

  return (
    <div class={`table ${view.blind ? "guessed" : ""}`}>
      <Board
        pieces={view.board.pieces.filter(isShown)}
        geometry={geometry}
        hand={hand}
        marks={{
          last: squaresIn(view.moves.at(-1) ?? ""),
          lit: pointed && lit.squares?.[0] === pointed && !lit.move ? [] : (lit.squares ?? []),
          kin: view.board.pieces
            .filter((piece) => alone && piece.quantum && identity(piece) === alone)
            .map((piece) => piece.square),
          alert: Object.keys(warnings),
          bound: view.duty && !view.fields.displaced ? [...hand.starts] : [],
        }}
        badges={{
          ...warnings,
          ...Object.fromEntries(
            chances.map(([square, chance]) => [square, `→ ${percent(chance)}`]),
          ),
        }}
        displaced={displacedGhost(view)}
        arrows={arrows}
        motion={motion}
        hasDials={hasDials || preferences.phases || hand.tool === "merge"}
        onPoint={point}
      />
      <div class="under">
        <div class="row">
          {hand.tools.length > 1 && (
            <Segments
              label="Kind of move"
              value={hand.tool}
              choices={hand.tools.map((tool) => [tool, capital(tool)])}
              onChange={hand.take}
            />
          )}
          {onPlay && <Offers hand={hand} view={view} onPlay={onPlay} />}
          {hand.gestures.length > 0 && !hasButtons && (
            <span class="quiet" role="status">
              {prompt} {gesture && <code>{gesture.move}</code>}
            </span>
          )}
        </div>
        <div class="forecast" aria-live={gesture ? "polite" : "off"}>
          {gesture && preview && (
            <Forecast preview={preview} before={view.board} gesture={gesture} />
          )}
          {gesture && view.fields.tries?.[gesture.move] !== undefined && view.secret && (
            <p>This try is legal with chance {percent(view.fields.tries[gesture.move] ?? 0)}.</p>
          )}
          {pointed && studied.length > 0 && (preferences.cards || !alone) && (
            <SquareCard square={pointed} pieces={studied} card={view.fields.cards?.[pointed]} />
          )}
        </div>
      </div>
    </div>
  );
}
