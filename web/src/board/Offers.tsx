/** The buttons that play a move: one that waits for a choice or a confirmation, or that has no squares. */

import type { VNode } from "preact";

import type { PositionView, Side } from "../types";
import { KINDS } from "../words";
import { Figure } from "./Figure";
import type { Hand } from "./hand";

/** Each promotion of a move, as its square and its piece's letter. */
function promotions(move: string): string[] {
  return move.match(/[a-h][18][qrbn](?!\d)/g) ?? [];
}

const kindIn = (promotion: string) => KINDS[promotion.slice(2).toUpperCase()] ?? "";
const worth = (text: string) => "nbrq".indexOf(text.at(-1) ?? "");
const bestFirst = (texts: string[]) => texts.toSorted((a, b) => worth(b) - worth(a));

/** What a move does with EigenChess's displaced ghost, if there is one. */
function label(move: string, { fields: { displaced } }: PositionView): string {
  const [, board, from, to] = /^([AB]):(..)(..)$/.exec(move) ?? [];
  if (!displaced || !board) return `Play ${move}`;
  return board === displaced.board ? `Save it on ${to}` : `Forfeit it and the ghost on ${from}`;
}

export function offeredMoves(hand: Hand, view: PositionView): string[] {
  if (hand.offered.length) return bestFirst(hand.offered);
  const isResolving = view.fields.displaced && !hand.path.length;
  const buttons = hand.gestures.filter((own) => isResolving || !own.squares.length);
  const isSave = (move: string) => Number(move.startsWith(`${view.fields.displaced?.board}:`));
  return [...new Set(buttons.map((own) => own.move))].sort((a, b) => isSave(b) - isSave(a));
}

function Crowns({ texts, side }: { texts: string[]; side: Side }): VNode {
  return (
    <>
      {texts.map((text, index) => (
        <Figure key={index} kind={kindIn(text)} side={side} />
      ))}
    </>
  );
}

interface Props {
  hand: Hand;
  view: PositionView;
  onPlay: (move: string) => void;
}

export function Offers({ hand, view, onPlay }: Props): VNode {
  // The button is about to go, so a keyboard returns to the board.
  const dismiss = ({ detail, target }: MouseEvent) => {
    const table = detail === 0 ? (target as Element).closest(".table") : null;
    table?.querySelector<HTMLElement>('.square[tabindex="0"]')?.focus();
    hand.clear();
  };
  const play = (move: string) => (event: MouseEvent) => {
    if (event.detail > 1) return;
    dismiss(event);
    onPlay(move);
  };
  // Two promotions are chosen one after the other.
  const first = (move: string) => promotions(move)[0] ?? "";
  const firsts = hand.offered.length > 4 ? [...new Set(hand.offered.map(first))] : [];
  return (
    <>
      {firsts.length > 1
        ? bestFirst(firsts).map((own) => (
            <button
              key={own}
              type="button"
              class="primary"
              onClick={() => hand.narrow(hand.offered.filter((move) => first(move) === own))}
            >
              <Crowns texts={[own]} side={view.turn} />
              {`A ${kindIn(own)} on ${own.slice(0, 2)}`}
            </button>
          ))
        : offeredMoves(hand, view).map((move) => (
            <button key={move} type="button" class="primary" onClick={play(move)}>
              <Crowns texts={promotions(move)} side={view.turn} />
              {label(move, view)}
            </button>
          ))}
      {hand.offered.length > 0 && (
        <button type="button" onClick={dismiss}>
          Cancel
        </button>
      )}
    </>
  );
}
