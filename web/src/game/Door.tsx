/** What a game's link opens: the game, an invitation to it, or the reason for neither. */

import type { VNode } from "preact";

import { ask, useProblem } from "../api";
import type { SeatKey } from "../types";
import { once, Problem } from "../ui/controls";
import { capital, gameTitle } from "../words";
import { Game } from "./Game";
import { useLive } from "./live";
import { SCENARIOS } from "./scenarios";

export function Door({ gameKey, scenario }: { gameKey: string; scenario: string }): VNode {
  const { state, trouble, refusal, act } = useLive(gameKey);
  const [error, fail] = useProblem();
  if (state && "view" in state) {
    const guide = Object.hasOwn(SCENARIOS, scenario) ? SCENARIOS[scenario] : undefined;
    return (
      <Game
        gameKey={gameKey}
        state={state}
        scenario={guide}
        act={act}
        problem={trouble ?? refusal}
      />
    );
  }
  const join = () =>
    void ask<SeatKey>(`games/${gameKey}/join`, {}).then(
      ({ key }) => location.replace(`#/game/${key}`),
      fail,
    );
  return (
    <main class="narrow">
      <h1>
        {state
          ? `You are invited to ${gameTitle(state.invitation)}`
          : trouble
            ? "This game cannot be opened"
            : "Opening the game…"}
      </h1>
      {state && (
        <button type="button" class="primary" onClick={once(join)}>
          Play {capital(state.sides[0] ?? "")}
        </button>
      )}
      <Problem text={error ?? (state ? undefined : trouble)} />
      {!state && trouble && (
        <p>
          If you have opened it in this browser before, it is on your <a href="#/">first page</a>.
        </p>
      )}
    </main>
  );
}
