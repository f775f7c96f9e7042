/** A move in the making. The server lists every legal gesture; this only follows one, square by square. */

import { useEffect, useMemo, useState } from "preact/hooks";

import type { PositionView, Tool } from "../types";
import type { Arrow } from "./Arrows";

const TOOLS: Tool[] = ["move", "split", "merge", "pair", "collapse"];

export interface Gesture {
  move: string;
  tool: Tool;
  squares: string[];
}

export interface Hand {
  gestures: Gesture[];
  tools: Tool[];
  tool: Tool;
  path: string[];
  starts: Set<string>;
  /** The squares that may come next, each with the tool that it would take. */
  targets: Map<string, Tool>;
  /** The moves that the squares have spelt, if they wait for a choice or a confirmation. */
  offered: string[];
  /** The last square touched, if it led nowhere, and the squares that were in hand. */
  miss?: { square: string; path: string[] };
  touch: (square: string, wantsQuantum?: boolean) => void;
  /** The moves that one more square would complete. */
  completedBy: (square: string) => string[];
  take: (tool: Tool) => void;
  /** Keeps only some of the offered moves. */
  narrow: (moves: string[]) => void;
  clear: () => void;
}

interface Held extends Pick<Hand, "tool" | "path" | "offered" | "miss"> {
  position: string;
  /** Whether its tool was taken by its button. */
  isChosen: boolean;
}

export function arrowsOf({ tool, squares }: Omit<Gesture, "move">, kind: Arrow["kind"]): Arrow[] {
  const legs = { split: "01 02", merge: "02 12", move: "01", collapse: "01", pair: "01 23" }[
    tool
  ].split(" ");
  return legs.flatMap((leg) => {
    const from = squares[Number(leg[0])];
    const to = squares[Number(leg[1])];
    return from && to ? [{ from, to, kind }] : [];
  });
}

export function useHand(
  listed: PositionView["gestures"],
  position: string,
  confirms: boolean,
  play: (move: string) => void,
): Hand {
  const gestures = useMemo(
    () =>
      listed.map(([move, tool, squares]) => ({
        move,
        tool,
        squares: squares.split(" ").filter(Boolean),
      })),
    [listed],
  );
  const starting = (path: string[]) =>
    gestures.filter(({ squares }) => path.every((square, place) => squares[place] === square));
  const toolsOf = (some: Gesture[]) =>
    TOOLS.filter((tool) => some.some((gesture) => gesture.tool === tool));
  const tools = toolsOf(gestures);
  const empty: Held = {
    position,
    tool: tools[0] ?? "move",
    isChosen: false,
    path: [],
    offered: [],
  };
  const [stored, store] = useState<Held>();
  const held = stored?.position === position ? stored : empty;
  const { tool, isChosen, path, offered, miss } = held;
  // A mouse gives the board no focus, so Escape is heard wherever that is.
  useEffect(() => {
    const drop = ({ key }: KeyboardEvent) => key === "Escape" && store(undefined);
    addEventListener("keydown", drop);
    return () => removeEventListener("keydown", drop);
  }, []);

  /** A square that the tool in hand cannot use takes the first tool that can, unless that one was chosen. */
  const extended = (squares: string[], wantsQuantum = false) => {
    const all = starting(squares);
    const able = toolsOf(all);
    const wanted = wantsQuantum && tool === "move" ? able.find((own) => own !== "move") : tool;
    const taken = able.find((own) => own === wanted) ?? (isChosen ? undefined : able[0]);
    const done = all.filter((own) => own.tool === taken && own.squares.length === squares.length);
    return (
      taken && {
        position,
        tool: taken,
        isChosen,
        path: squares,
        offered: [...new Set(done.map((own) => own.move))],
      }
    );
  };
  const clear = () => store(undefined);
  const touch = (square: string, wantsQuantum = false) => {
    const next = offered.length ? undefined : extended([...path, square], wantsQuantum);
    if (!next && square === path[0] && !offered.length) {
      // Touching the piece again takes up its next tool.
      const able = toolsOf(starting([square]));
      const following = able[able.indexOf(tool) + 1];
      return store(following ? { ...empty, tool: following, path: [square] } : empty);
    }
    const state = next ?? extended([square], wantsQuantum);
    if (!state)
      return store({ ...empty, ...(isChosen && { tool, isChosen }), miss: { square, path } });
    const [move, ...others] = state.offered;
    // Two clicks on ghosts may have been meant as the start of another move.
    const isUnasked = state.tool === "collapse" && !isChosen && tools.length > 1;
    if (!move || others.length || confirms || isUnasked) return store(state);
    clear();
    play(move);
  };

  const targets = new Map<string, Tool>();
  for (const { squares, tool: own } of path.length && !offered.length ? starting(path) : []) {
    const next = squares[path.length];
    const known = targets.get(squares[path.length] ?? "");
    // Once a quantum tool is chosen, only its own squares are lit.
    if (!next || (own !== tool && tool !== "move")) continue;
    if (!known || (known !== tool && (own === tool || TOOLS.indexOf(own) < TOOLS.indexOf(known))))
      targets.set(next, own);
  }
  return {
    gestures,
    tools,
    tool,
    path,
    starts: new Set(gestures.flatMap((own) => (own.tool === tool && own.squares[0]) || [])),
    targets,
    offered,
    miss,
    touch,
    completedBy: (square) => (targets.has(square) && extended([...path, square])?.offered) || [],
    take: (taken) =>
      store({
        ...empty,
        tool: taken,
        isChosen: taken !== "move",
        path: toolsOf(starting(path.slice(0, 1))).includes(taken) ? path.slice(0, 1) : [],
      }),
    narrow: (moves) => store({ ...held, offered: moves }),
    clear,
  };
}
