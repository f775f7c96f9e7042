import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Lit } from "../board/Table";
import type { PositionView } from "../types";
import { squaresIn } from "../words";

interface Props {
  view: PositionView;
  at: number;
  onGo: (at: number) => void;
  lit: Lit;
  onLight: (lit: Lit) => void;
}

/** A cloud's many outcomes would fill the list. */
export function brief(text: string): string {
  const [move, ...outcomes] = text.split("@");
  return outcomes.length > 2 ? `${move}@…` : text;
}

export function MoveList({
  view: { moves, movers, stories },
  at,
  onGo,
  lit,
  onLight,
}: Props): VNode {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const current = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    list.current?.scrollTo({ top: (current?.offsetTop ?? 0) - 36 });
  }, [at]);
  const step = (label: string, sign: string, to: number) => (
    <button
      type="button"
      aria-label={label}
      aria-disabled={to === at || to < 0 || to > moves.length}
      onClick={() => to >= 0 && to <= moves.length && onGo(to)}
    >
      {sign}
    </button>
  );
  return (
    <div class="moves">
      <ol ref={list} aria-label="Moves">
        {moves.map((text, index) => {
          const move = index + 1;
          const squares = squaresIn(text);
          const isLit = lit.move
            ? lit.move === move
            : squares.some((square) => lit.squares?.includes(square));
          const light = () => onLight({ move, squares });
          return (
            <li key={index}>
              <button
                type="button"
                class={isLit ? "lit" : undefined}
                title={text}
                aria-current={move === at}
                onClick={() => onGo(move)}
                onPointerEnter={light}
                onFocus={light}
                onPointerLeave={() => onLight({})}
                onBlur={() => onLight({})}
              >
                <span class={`stone ${movers[index]}`} role="img" aria-label={movers[index]} />
                <span class="quiet number">{move}.</span>{" "}
                <span>
                  {stories[index]} <code class={stories[index] && "quiet"}>{brief(text)}</code>
                </span>
              </button>
            </li>
          );
        })}
      </ol>
      <div class="steps">
        {step("First position", "«", 0)}
        {step("Previous move", "‹", at - 1)}
        {step("Next move", "›", at + 1)}
        {step("Last position", "»", moves.length)}
      </div>
    </div>
  );
}
