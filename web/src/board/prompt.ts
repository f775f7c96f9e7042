/** What to tell someone who is making a move: what comes next, or why a touch led nowhere. */

import { useAnswer } from "../api";
import type { Position, PositionRequest, PositionView, Tool } from "../types";
import { capital, KINDS } from "../words";
import { on } from "./Grid";
import type { Hand } from "./hand";

/** By how many squares have been touched. */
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
  collapse: ["Choose a ghost to collapse.", "Choose the partner that it joins."],
};

/** EigenChess's, which has a move on each board. */
const BOARD_PROMPTS = [
  "Choose a piece to move on board A.",
  "Choose its square on board A.",
  "Now choose a piece to move on board B.",
  "Choose its square on board B.",
];

function next({ tool, tools, path }: Hand, { fields, duty }: PositionView): string {
  const { displaced, alerts } = fields;
  if (displaced) {
    const kind = KINDS[displaced.piece.toUpperCase()];
    if (!path.length)
      return `The ${kind} of board ${displaced.board} is displaced from ${displaced.square}.`;
    if (path[0] === displaced.square) return `Choose the partner that saves the ${kind}.`;
    return `Choose ${displaced.square} to forfeit both.`;
  }
  if (duty && !path.length) return duty;
  const prompt = (alerts && tool === "pair" ? BOARD_PROMPTS : PROMPTS[tool])[path.length] ?? "";
  const hasOthers = tool === "move" && tools.length > 1 && path.length === 1;
  return hasOthers ? `${prompt} Click it again for its other moves.` : prompt;
}

export function usePrompt(hand: Hand, view: PositionView, position: Position): string {
  const { square = "", path = [] } = hand.miss ?? {};
  const pieces = on(square, view.board.pieces);
  const isOwn = pieces.some((piece) => piece.side === view.turn);
  const isOnBoardB = hand.tool === "pair" && pieces.every((piece) => piece.mark?.startsWith("B"));
  const hasMove = !isOnBoardB && hand.gestures.some((own) => own.squares[0] === square);
  const { value, isFresh } = useAnswer<string>(
    isOwn && !hasMove && hand.gestures.length ? "look" : null,
    { position, for: "obstacle", square } satisfies PositionRequest,
    view.moves.join(" "),
  );
  if (isOwn && hasMove)
    return `The piece on ${square} has no ${hand.tool} here. Choose another kind of move.`;
  if (isOwn && isFresh && value) return `The piece on ${square} cannot move now. ${value}`;
  if (path.length && !isOwn) return `That move cannot go to ${square}. ${view.duty ?? ""}`;
  const [theirs] = pieces;
  if (theirs && !isOwn && !theirs.quantum) return `That piece is ${capital(theirs.side)}'s.`;
  return next(hand, view);
}
