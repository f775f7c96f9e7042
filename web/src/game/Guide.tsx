import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

import type { PositionView } from "../types";
import type { Scenario } from "./scenarios";

/** How far a game has followed its script. It has no place there once it has strayed. */
export function placeIn({ script }: Scenario, { moves }: PositionView): number | undefined {
  const isFaithful = moves.every(
    (text, index) => index >= script.length || text.split("@")[0] === script[index]?.[0],
  );
  return isFaithful ? moves.length : undefined;
}

export function Guide({
  scenario,
  view,
  play,
}: {
  scenario: Scenario;
  view: PositionView;
  play: (move: string) => void;
}): VNode {
  const place = placeIn(scenario, view);
  const [move, advice] = scenario.script[place ?? -1] ?? [];
  const longest = useRef(0);
  // After an undo the reply waits to be asked for, so that it can be undone too.
  const isNew = view.moves.length > longest.current;
  useEffect(() => {
    longest.current = view.moves.length;
    if (!move || advice || !isNew) return;
    const timer = setTimeout(() => play(move), 900);
    return () => clearTimeout(timer);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- only a change of moves starts a reply
  }, [view.moves.length]);
  return (
    <section class="card guide" aria-label="Guide">
      <h2>{scenario.title}</h2>
      <p role="status">
        {place === undefined
          ? "You have left the guide's line. Play on freely, or undo to return to it."
          : move
            ? (advice ?? "Black replies.")
            : scenario.moral}
      </p>
      {move && (
        <button type="button" onClick={() => play(move)}>
          Play {move} for me
        </button>
      )}
      {place !== undefined && !move && <a href="#/lessons">Go on to the lessons</a>}
    </section>
  );
}
