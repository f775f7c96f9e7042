/** Dragging by mouse, finger or pen. A press that does not move is left to be a click. */

import { useRef, useState } from "preact/hooks";

import type { Cell } from "./edits";

/** In pixels. */
const SLACK = 6;

export interface Carried {
  label: string;
  x: number;
  y: number;
  over?: Cell;
}

type Handlers = Record<
  `onPointer${"Down" | "Move" | "Up" | "Cancel"}`,
  (event: PointerEvent) => void
>;

export interface Drag {
  carried?: Carried;
  /** What makes an element draggable. `onDrop` gets no cell if it is let go elsewhere. */
  handle: (label: string, onDrop: (cell?: Cell) => void) => Handlers;
  /** Whether a click is only the end of a drag. */
  isAfterDrag: (event: MouseEvent) => boolean;
}

function cellUnder({ clientX, clientY }: PointerEvent): Cell | undefined {
  const found = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-cell]");
  const [column, wire] = found?.dataset.cell?.split(" ").map(Number) ?? [];
  return column === undefined || wire === undefined ? undefined : { column, wire };
}

export function useDrag(): Drag {
  const press = useRef<{ x: number; y: number; isDown: boolean; hasMoved: boolean } | null>(null);
  const [carried, setCarried] = useState<Carried>();
  const end = () => {
    if (press.current) press.current.isDown = false;
    setCarried(undefined);
  };
  const handle: Drag["handle"] = (label, onDrop) => ({
    onPointerDown: (event) => {
      if (event.button !== 0) return;
      press.current = { x: event.clientX, y: event.clientY, isDown: true, hasMoved: false };
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
    },
    onPointerMove: (event) => {
      const { clientX: x, clientY: y } = event;
      const pressed = press.current;
      if (!pressed?.isDown) return;
      pressed.hasMoved ||= Math.hypot(x - pressed.x, y - pressed.y) > SLACK;
      if (pressed.hasMoved) setCarried({ label, x, y, over: cellUnder(event) });
    },
    onPointerUp: (event) => {
      if (press.current?.isDown && press.current.hasMoved) onDrop(cellUnder(event));
      end();
      // Any click that ends this drag has come by then.
      setTimeout(() => press.current?.isDown || (press.current = null));
    },
    onPointerCancel: end,
  });
  return { carried, handle, isAfterDrag: (event) => event.detail > 0 && !!press.current?.hasMoved };
}
