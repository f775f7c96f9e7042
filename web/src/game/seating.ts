/** Who plays a new game and on what, from what is remembered or from a game that is loaded. */

import type { LoadedGame, Menu, MenuGame, Mode, Side } from "../types";
import { other } from "../words";

export interface Seating extends Record<Side, string> {
  backend: string;
  mode: Mode;
}

const kindOf = (agent: string) => agent.replace(/:.*/, "");

export function usualAgent({ agents }: MenuGame): string {
  return agents.some(([name]) => name === "stockfish:0") ? "stockfish:0" : "search:300ms";
}

/** That player if this server has them, or else the nearest that it has. */
export function offeredPlayer(name: string, about: MenuGame): string {
  const usual = usualAgent(about);
  const names = ["human", "guest", usual, "search:300ms", ...about.agents.map(([own]) => own)];
  return names.includes(name) ? name : (names.find((own) => kindOf(own) === kindOf(name)) ?? usual);
}

export function offeredBackend(name: string | null, { backends }: Menu): string | undefined {
  return backends.find((own) => own.name === name)?.name;
}

/** A game that names no players is given to whoever opens it, with the side to move. */
export function seatingOf(
  game: LoadedGame,
  about: MenuGame,
  menu: Menu,
  usual: Seating,
  opponent: string,
): Seating {
  const { agents, turn, backend, mode, setup } = game;
  const player = (side: Side) => {
    const isOpeners = agents[other(side)] ? agents[other(side)] !== "human" : side === turn;
    return offeredPlayer(agents[side] ?? (isOpeners ? "human" : opponent), about);
  };
  const seats = { white: player("white"), black: player("black") };
  // Two people cannot share a screen if one must not see the other's board.
  if (about.secret && seats.white === "human" && seats.black === "human")
    seats[setup.options?.player === "black" ? "white" : "black"] = "guest";
  // Move text and links say nothing of how they were measured.
  const namesBackend = game.is_record && backend !== null;
  return {
    ...seats,
    backend: namesBackend ? (offeredBackend(backend, menu) ?? "sim") : usual.backend,
    mode: namesBackend ? mode : usual.mode,
  };
}
