import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

import type { PositionView } from "../types";
import { once } from "../ui/controls";
import { squaresIn } from "../words";
import { ANY_MOVE, type Scenario } from "./scenarios";

/** In milliseconds, so that the move before it can be seen. */
const REPLY_TIME = 900;

/** A move without its outcomes. The two squares of a split or a merge may be clicked in either order. */
function essence(text: string): string {
  const ends = text.replace(/@.*/, "").split("^");
  return ends.map((end) => (ends.length > 1 ? squaresIn(end).sort().join("") : end)).join("^");
}

/** How far a game has followed its script. It has no place there once it has strayed. */
export function placeIn({ script }: Scenario, { moves }: PositionView): number | undefined {
  const isFaithful = script.every(([move], index) => {
    const played = moves[index];
    return !played || move === ANY_MOVE || essence(played) === essence(move);
  });
  return isFaithful ? moves.length : undefined;
}

interface Props {
  scenario: Scenario;
  view: PositionView;
  revision: number;
  play: (move: string) => void;
}

export function Guide({ scenario, view, revision, play }: Props): VNode {
  const place = placeIn(scenario, view);
  const [move, advice] = scenario.script[place ?? -1] ?? [];
  const reply = !advice && move !== ANY_MOVE && !view.pending ? move : undefined;
  const latest = useRef(play);
  latest.current = play;
  useEffect(() => {
    if (!reply) return;
    const timer = setTimeout(() => latest.current(reply), REPLY_TIME);
    return () => clearTimeout(timer);
  }, [reply, place, revision]);
  const ending = `${view.stories[scenario.script.length - 1]} ${scenario.moral}`;
  return (
    <section class="card guide" aria-label="Guide">
      <h2>{scenario.title}</h2>
      <p role="status">
        {place === undefined
          ? "You have left the guide's line. Play on freely, or undo to return to it."
          : move
            ? (advice ?? "Black replies.")
            : ending}
      </p>
      {move && advice && (
        <button type="button" onClick={once(() => play(move))}>
          Play {move} for me
        </button>
      )}
      {place !== undefined && !move && <a href="#/lessons">Go on to the lessons</a>}
    </section>
  );
}
