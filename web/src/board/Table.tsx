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
  Tool,
} from "../types";
import { Segments } from "../ui/controls";
import { capital, KINDS, percent, squaresIn } from "../words";
import type { Arrow } from "./Arrows";
import { Board } from "./Board";
import { Figure } from "./Figure";
import { changes, Forecast } from "./Forecast";
import { Geometry } from "./geometry";
import { on } from "./Grid";
import { arrowsOf, useHand } from "./hand";
import { identity, type Motion } from "./motion";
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
}

const NONE: PositionView["gestures"] = [];

/** What to do next, by how many squares have been touched. */
const PROMPTS: Record<Tool, string[]> = {
  move: ["Drag or click a piece.", "Choose its square."],
  split: ["Choose a piece to split.", "Choose its first square.", "Choose its second square."],
  merge: ["Choose one part of a piece.", "Choose its other part.", "Choose where they meet."],
  pair: [
    "Make the first of two moves.",
    "Choose its square.",
    "Now make the second move.",
    "Choose its square.",
  ],
  collapse: ["Choose a ghost.", "Choose its partner."],
};

const worth = (move: string) => "nbrq".indexOf(move.at(-1) ?? "");

function Offer({
  move,
  side,
  onPlay,
}: {
  move: string;
  side: Side;
  onPlay: (event: MouseEvent) => void;
}): VNode {
  const promotions = [...move.matchAll(/[18]([qrbn])(?!\d)/g)].map(
    (found) => KINDS[found[1]?.toUpperCase() ?? ""] ?? "",
  );
  return (
    <button type="button" class="primary" onClick={onPlay}>
      {promotions.map((kind, index) => (
        <Figure key={index} kind={kind} side={side} />
      ))}
      Play {move}
    </button>
  );
}

function alerts({ board, fields, player }: PositionView): Record<string, string> {
  const level = (side: Side) =>
    fields.alerts?.[side] ?? (fields.report?.check && side === player ? "check" : "none");
  const kings = board.pieces.filter((piece) => piece.glyph === "♚" && level(piece.side) !== "none");
  const displaced = fields.displaced ? { [fields.displaced.square]: "displaced" } : {};
  return {
    ...Object.fromEntries(kings.map((king) => [king.square, level(king.side)])),
    ...displaced,
  };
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
  const studied =
    pointed && !hand.path.length
      ? on(pointed, view.board.pieces).filter((piece) => piece.quantum)
      : [];
  const bonds = Object.entries(studied[0]?.given ?? {});
  const alone = lit.piece ?? (studied[0] && identity(studied[0]));
  const isShown = (piece: DrawnPiece) =>
    !lit.piece || !piece.quantum || identity(piece) === lit.piece;

  const forecast = gesture && preview?.board ? changes(view.board, preview.board, gesture) : bonds;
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
  const buttons = hand.offered.length
    ? hand.offered.toSorted((a, b) => worth(b) - worth(a))
    : hand.gestures.filter((own) => !own.squares.length).map((own) => own.move);
  // The button is about to go, so a keyboard returns to the board.
  const dismiss = ({ detail, target }: MouseEvent) => {
    if (detail === 0)
      (target as Element)
        .closest(".table")
        ?.querySelector<HTMLElement>('.square[tabindex="0"]')
        ?.focus();
    hand.clear();
  };
  const toolName = (tool: Tool) =>
    tool === "collapse" && view.fields.displaced ? "Resolve" : capital(tool);
  const prompt =
    view.fields.displaced && !hand.path.length
      ? "Save the displaced ghost by taking it to a partner, or forfeit it by bringing one."
      : PROMPTS[hand.tool][hand.path.length];
  const other = hand.tool === "move" && hand.tools[1];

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
        }}
        badges={{
          ...warnings,
          ...Object.fromEntries(
            forecast.map(([square, chance]) => [square, `→ ${percent(chance)}`]),
          ),
        }}
        arrows={arrows}
        motion={motion}
        hasDials={preferences.phases || hand.tool === "merge"}
        onPoint={point}
      />
      <div class="under">
        <div class="row">
          {hand.tools.some((tool) => tool !== "move") && (
            <Segments
              label="Kind of move"
              value={hand.tool}
              choices={hand.tools.map((tool) => [tool, toolName(tool)])}
              onChange={hand.take}
            />
          )}
          {buttons.map((move) => (
            <Offer
              key={move}
              move={move}
              side={view.turn}
              onPlay={(event) => (dismiss(event), onPlay?.(move))}
            />
          ))}
          {hand.offered.length > 0 && (
            <button type="button" onClick={dismiss}>
              Cancel
            </button>
          )}
          {hand.gestures.length > 0 && !buttons.length && (
            <span class="quiet" role="status">
              {gesture ? <code>{gesture.move}</code> : prompt}
              {!gesture &&
                other &&
                hand.path.length === 1 &&
                " Click it again for its other moves."}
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
