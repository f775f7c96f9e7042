/** What a player can do besides moving: take back, offer a draw, resign, and answer the other's offer. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import type { Action, GameState } from "../types";
import { once } from "../ui/controls";
import { capital } from "../words";

interface Props {
  state: GameState;
  act: (action: Action) => void;
}

export function OpenOffer({ state: { offer, sides }, act }: Props): VNode | null {
  if (!offer) return null;
  const { side, proposal } = offer;
  const isOwn = sides.includes(side);
  const [yours, theirs, accept] = {
    undo: ["You have asked to take a move back.", "asks to take a move back.", "Allow undo"],
    draw: ["You have offered a draw.", "offers a draw.", "Accept the draw"],
  }[proposal];
  return (
    <p class="row notice" role="status">
      <span class="grow">{isOwn ? yours : `${capital(side)} ${theirs}`}</span>
      {sides.length > 0 && !isOwn && (
        <button
          type="button"
          class="primary"
          onClick={once(() => act({ action: "accept", proposal }))}
        >
          {accept}
        </button>
      )}
      {sides.length > 0 && (
        <button type="button" onClick={once(() => act({ action: "decline" }))}>
          {isOwn ? "Withdraw" : "Decline"}
        </button>
      )}
    </p>
  );
}

/** Ending a game takes a second press. */
export function Endings({ state, act }: Props): VNode | null {
  const [meant, setMeant] = useState<"resign" | "draw">();
  const { sides, apart, offer, view } = state;
  if (view.status !== "ongoing") return null;
  if (meant) {
    const resign = sides.length > 1 ? `Yes, ${capital(view.turn)} resigns` : "Yes, resign";
    return (
      <>
        <button
          key="sure"
          type="button"
          class="primary"
          onClick={once(() => (setMeant(undefined), act({ action: meant })))}
        >
          {meant === "draw" ? "Yes, it is a draw" : resign}
        </button>
        <button type="button" onClick={once(() => setMeant(undefined))}>
          Play on
        </button>
      </>
    );
  }
  return (
    <>
      <button key="sure" type="button" onClick={once(() => setMeant("resign"))}>
        Resign
      </button>
      {(apart || sides.length > 1) && (
        <button
          type="button"
          disabled={!!offer}
          onClick={once(() => (apart ? act({ action: "draw" }) : setMeant("draw")))}
        >
          {apart ? "Offer a draw" : "Agree a draw"}
        </button>
      )}
    </>
  );
}
