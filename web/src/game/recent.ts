/** The games that this browser has opened. Their keys are kept nowhere else. */

import { keep, recall, useStored } from "../stored";

export interface Recent {
  path: string;
  title: string;
  standing: string;
  /** Who it is played with. */
  company?: string;
  /** When its standing last changed, in milliseconds. */
  time?: number;
}

const EMPTY = { games: [] as Recent[] };

export function remember(game: Recent): void {
  const { games } = recall("recent", EMPTY);
  const known = games.find(({ path }) => path === game.path);
  const time =
    game.time ?? (known?.standing === game.standing ? known.time : undefined) ?? Date.now();
  const others = games.filter((own) => own !== known);
  keep("recent", { games: [{ ...game, time }, ...others].slice(0, 200) });
}

export function remove(game: Recent): void {
  keep("recent", { games: recall("recent", EMPTY).games.filter(({ path }) => path !== game.path) });
}

export function useRecent(): Recent[] {
  return useStored("recent", EMPTY)[0].games;
}
