/** The playable board. It turns a mouse, a finger or the keyboard into touches of squares. */

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { DrawnPiece, Side } from "../types";
import { kindOf } from "../words";
import { type Arrow, Arrows } from "./Arrows";
import { Figure } from "./Figure";
import type { Geometry } from "./geometry";
import { on, shade } from "./Grid";
import type { Hand } from "./hand";
import { describe, Occupants } from "./Occupants";
import { animate, type Motion } from "./motion";

/** A ghost that has been pushed off its square, and waits beside the piece that came. */
export interface Displaced {
  square: string;
  kind: string;
  side: Side;
}

interface Props {
  pieces: DrawnPiece[];
  geometry: Geometry;
  hand: Hand;
  /** A class, and the squares that have it. */
  marks: Record<string, string[]>;
  badges: Record<string, string>;
  displaced?: Displaced;
  arrows: Arrow[];
  motion?: Motion;
  hasDials: boolean;
  onPoint: (square: string | undefined) => void;
}

const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function Board({
  pieces,
  geometry,
  hand,
  marks,
  badges,
  displaced,
  arrows,
  motion,
  hasDials,
  onPoint,
}: Props): VNode {
  const board = useRef<HTMLDivElement>(null);
  const carried = useRef<HTMLSpanElement>(null);
  const press = useRef<{ square: string; isPutOff: boolean } | null>(null);
  const [dragged, setDragged] = useState<string>();
  const [entry, setEntry] = useState("a1");
  const { size } = geometry;

  useLayoutEffect(() => {
    if (board.current && motion) return animate(board.current, geometry, motion);
  }, [motion, geometry]);

  const follow = ({ clientX, clientY }: PointerEvent) => {
    const { left = 0, top = 0, width = 1 } = board.current?.getBoundingClientRect() ?? {};
    const x = clientX - left;
    const y = clientY - top;
    carried.current?.style.setProperty("translate", `calc(${x}px - 50%) calc(${y}px - 50%)`);
    return geometry.squareAt(Math.floor((x / width) * size), Math.floor((y / width) * size));
  };
  const down = (event: PointerEvent) => {
    const square = follow(event);
    if (!square || event.button === 1) return;
    onPoint(square);
    // A second press on the piece in hand may begin a drag, so it counts only once it is released.
    const isPutOff = square === hand.path[0] && !hand.targets.has(square);
    press.current = { square, isPutOff };
    if (!isPutOff) hand.touch(square, event.shiftKey || event.button === 2);
    board.current?.setPointerCapture(event.pointerId);
  };
  const move = (event: PointerEvent) => {
    const square = follow(event);
    onPoint(square);
    if (press.current && hand.path.includes(press.current.square)) setDragged(press.current.square);
  };
  const drop = () => {
    press.current = null;
    setDragged(undefined);
  };
  const up = (event: PointerEvent) => {
    const square = follow(event);
    const pressed = press.current;
    drop();
    if (!pressed || !square) return;
    if (square === pressed.square ? pressed.isPutOff : hand.targets.has(square)) {
      hand.touch(square, event.shiftKey || event.button === 2);
    }
  };
  const key = (event: KeyboardEvent) => {
    const [column, row] = geometry.place(entry);
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const next = geometry.squareAt(column + step[0], row + step[1]);
    board.current?.querySelector<HTMLElement>(`[data-square="${next}"]`)?.focus();
  };

  const draw = (square: string) => {
    const own = on(square, pieces);
    const [column, row] = geometry.place(square);
    const tool = hand.targets.get(square);
    const classes = Object.keys(marks).filter((name) => marks[name]?.includes(square));
    const isHeld = hand.path.includes(square);
    classes.push(
      shade(square),
      isHeld ? "held" : "",
      square === dragged ? "lifted" : "",
      tool || hand.starts.has(square) ? "live" : "",
    );
    const aside = displaced?.square === square ? displaced : undefined;
    const words = [
      square,
      describe(own, hasDials),
      aside && `${aside.side} ${aside.kind} displaced`,
      tool && `${tool} target`,
      badges[square],
    ];
    return (
      <button
        key={square}
        type="button"
        class={`square ${classes.join(" ")}`}
        data-square={square}
        tabIndex={square === entry ? 0 : -1}
        aria-label={words.filter(Boolean).join(", ")}
        aria-pressed={isHeld || undefined}
        onFocus={() => (setEntry(square), onPoint(square))}
        // A key or a screen reader clicks with no pointer.
        onClick={(event) => event.detail === 0 && hand.touch(square, event.shiftKey)}
      >
        {column === 0 && <span class="rank" data-text={square.slice(1)} />}
        {row === size - 1 && <span class="file" data-text={square[0]} />}
        <Occupants pieces={own} hasDials={hasDials} />
        {aside && (
          <span class="displaced">
            <Figure kind={aside.kind} side={aside.side} />
            <span>displaced</span>
          </span>
        )}
        {tool && (
          <span
            class={`target ${tool} ${own.some((piece) => !piece.name || !piece.quantum) ? "around" : ""}`}
          />
        )}
        {badges[square] && <span class="badge">{badges[square]}</span>}
      </button>
    );
  };
  const lifted = dragged ? on(dragged, pieces)[0] : undefined;
  return (
    <div
      ref={board}
      class="board"
      style={{ "--squares": size }}
      role="group"
      aria-label="Board. The arrow keys move between squares, and Enter touches one."
      onPointerDown={down}
      // The mouse takes no focus, so that the arrow keys still step through the game.
      onMouseDown={(event) => (
        event.preventDefault(),
        (document.activeElement as HTMLElement | null)?.blur()
      )}
      onPointerMove={move}
      onPointerUp={up}
      onPointerCancel={drop}
      onPointerLeave={(event) => event.pointerType === "mouse" && onPoint(undefined)}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={key}
    >
      {geometry.squares().map(draw)}
      <Arrows arrows={arrows} geometry={geometry} />
      <span ref={carried} class="carried">
        {lifted && <Figure kind={kindOf(lifted)} side={lifted.side} />}
      </span>
    </div>
  );
}
