/** The games that this browser has opened. Their keys are kept nowhere else. */

import { keep, recall, useStored } from "../stored";

export interface Recent {
  path: string;
  title: string;
  standing: string;
}

const EMPTY = { games: [] as Recent[] };

export function remember(game: Recent): void {
  const others = recall("recent", EMPTY).games.filter(({ path }) => path !== game.path);
  keep("recent", { games: [game, ...others].slice(0, 200) });
}

export function useRecent(): Recent[] {
  return useStored("recent", EMPTY)[0].games;
}
