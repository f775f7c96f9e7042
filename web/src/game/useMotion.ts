import { useMemo, useRef } from "preact/hooks";

import { useAnswer } from "../api";
import { type Motion, motionBetween } from "../board/motion";
import { usePreferences } from "../stored";
import type { PositionRequest, PositionView } from "../types";

/** The slides that lead to a view from the one a move before, if that was the last on show. */
export function useMotion(key: string, view: PositionView): Motion | undefined {
  const [{ replay }] = usePreferences();
  const seen = useRef<{ before?: PositionView; now: PositionView }>({ now: view });
  const last = seen.current.now;
  const at = view.moves.length;
  if (last.moves.length !== at) {
    seen.current = { before: last.moves.length === at - 1 ? last : undefined, now: view };
  }
  const { now } = seen.current;
  // A hidden move on repeat goes on after a reload, so its first board is fetched.
  const isWanted =
    !seen.current.before &&
    replay === "repeat" &&
    view.blind &&
    at > 0 &&
    view.movers.at(-1) !== view.player;
  const fetched = useAnswer<PositionView>(isWanted ? "look" : null, {
    position: { key, at: at - 1 },
    for: "view",
  } satisfies PositionRequest);
  const before = seen.current.before ?? (fetched.isFresh ? fetched.value : undefined);
  return useMemo(() => {
    const motion = motionBetween(before, now);
    if (!motion?.isGuess) return motion;
    return replay === "off" ? undefined : { ...motion, repeats: replay === "repeat" };
  }, [before, now, replay]);
}
