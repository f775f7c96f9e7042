/** Paints a circuit that the server has laid out. */

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Lit } from "../board/Table";
import type { Item, Layout, Mark } from "../types";
import { counted, squaresIn } from "../words";

const ROW = 40;
const TOP = 24;
const y = (row: number) => TOP + row * ROW + ROW / 2;
/** A drawing grows with the text, as for a projector. */
const rem = (units: number) => `${units / 16}rem`;
const textWidth = (text: string, size: number) => text.length * size * 0.62;

export function widthOf(mark: Mark): number {
  if (mark.kind === "state") return textWidth(mark.with, 12) + 16;
  if (mark.kind === "gate")
    return Math.max(28, textWidth(mark.with[0], 12) + 12, textWidth(mark.with[1], 9) + 10);
  return mark.kind === "measure" ? 30 : 18;
}

/** The box of a prepared state is drawn whole, and not wire by wire. */
export function Symbol({ mark }: { mark: Mark }): VNode | null {
  const width = widthOf(mark);
  const frame = (kind: string) => (
    <rect class={kind} x={-width / 2} y={-14} width={width} height={28} rx={5} />
  );
  switch (mark.kind) {
    case "gate": {
      const [name, angles] = mark.with;
      return (
        <>
          {frame(name.includes("SWAP") ? "exchange" : "turn")}
          <text y={angles ? -1 : 4}>{name}</text>
          <text y={10} class="small">
            {angles}
          </text>
        </>
      );
    }
    case "measure":
      return (
        <>
          {frame("meter")}
          <path d="M-9 7a9 9 0 0 1 18 0M0 7l7-14" />
          <title>{mark.with}</title>
        </>
      );
    case "control":
      return <circle r={4.5} class={mark.with ? "solid" : "hollow"} />;
    case "flip":
      return (
        <>
          <circle r={9} class="hollow" />
          <path d="M0-9v18M-9 0h18" />
        </>
      );
    case "swap":
      return <path d="M-6-6l12 12M6-6l-12 12" />;
    case "state":
      return null;
    case "fence":
      return <path class="fence" d={`M0 ${-ROW / 2}v${ROW}`} />;
  }
}

interface Props {
  layout: Layout;
  /** How many gates have acted. */
  done: number;
  lit: Lit;
  onLight: (lit: Lit) => void;
  onStep: (done: number) => void;
  /** Asks for the gates of a prepared state. */
  onOpen?: () => void;
}

export function Diagram({ layout, done, lit, onLight, onStep, onOpen }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const { wires, groups } = layout;
  // The newest gate, or the one that is stepped to, stays in sight.
  useLayoutEffect(() => {
    const outer = frame.current;
    const gate = frame.current?.querySelector(".current");
    if (outer && gate)
      outer.scrollLeft +=
        gate.getBoundingClientRect().right -
        outer.getBoundingClientRect().left -
        0.7 * outer.clientWidth;
  }, [layout, done]);

  // A cloud's wires are its file and rank, and only look like squares.
  const squaresOf = (row: number) =>
    /^(file|rank|q)\d/.test(wires[row] ?? "") ? [] : squaresIn(wires[row] ?? "");
  const isLitWire = (row: number) => squaresOf(row).some((square) => lit.squares?.includes(square));
  const hasMoves = groups.some(({ caption }) => parseInt(caption) > 0);
  const height = TOP + wires.length * ROW;
  let left = 4;
  const drawGroup = ({ caption, columns }: Layout["groups"][number], index: number) => {
    const start = left;
    const move = parseInt(caption) || undefined;
    const drawItem = ({ gate, marks }: Item, x: number, width: number) => {
      const rows = marks.map(([row]) => row);
      const top = y(Math.min(...rows));
      const bottom = y(Math.max(...rows));
      const isLit = lit.move && hasMoves ? lit.move === move : rows.some(isLitWire);
      const state = gate === null ? "" : gate === done ? "current" : gate > done ? "later" : "";
      const first = marks[0]?.[1];
      const boxed = first?.kind === "state" ? first.with : undefined;
      return (
        <g
          key={`${x} ${top}`}
          class={`item ${state} ${isLit ? "lit" : ""}`}
          transform={`translate(${x} 0)`}
          onPointerEnter={() => onLight({ move, squares: rows.flatMap(squaresOf) })}
          onPointerLeave={() => onLight({})}
          onClick={() => (boxed && onOpen ? onOpen() : gate !== null && onStep(gate))}
        >
          <rect
            class="halo"
            x={2 - width / 2}
            y={top - 18}
            width={width - 4}
            height={bottom - top + 36}
            rx={8}
          />
          {first?.kind !== "fence" && <path d={`M0 ${top}V${bottom}`} />}
          {boxed && (
            <>
              <rect
                class="state"
                x={6 - width / 2}
                y={top - 14}
                width={width - 12}
                height={bottom - top + 28}
                rx={5}
              />
              <text y={(top + bottom) / 2 + 4}>{boxed}</text>
            </>
          )}
          {marks.map(([row, mark]) => (
            <g key={row} transform={`translate(0 ${y(row)})`}>
              <Symbol mark={mark} />
            </g>
          ))}
        </g>
      );
    };
    const items = columns.flatMap((column) => {
      const width =
        12 + Math.max(...column.flatMap((item) => item.marks.map(([, mark]) => widthOf(mark))));
      left += width;
      return column.map((item) => drawItem(item, left - width / 2, width));
    });
    left = Math.max(left, start + textWidth(caption, 11) + 16) + 4;
    return (
      <g key={index}>
        {caption && (
          <rect class="band" x={start} y={0} width={left - start - 4} height={height} rx={8} />
        )}
        <text class="caption" x={start + 8} y={16}>
          {caption}
        </text>
        {wires.map((_, row) => (
          <path
            key={row}
            class={`wire ${isLitWire(row) ? "lit" : ""}`}
            d={`M${start - 4} ${y(row)}H${left}`}
          />
        ))}
        {items}
      </g>
    );
  };
  const drawn = groups.map(drawGroup);
  return (
    <div class="diagram">
      <ul aria-label="Wires" style={{ paddingTop: rem(TOP), lineHeight: rem(ROW) }}>
        {wires.map((wire, row) => (
          <li
            key={row}
            class={isLitWire(row) ? "lit" : undefined}
            onPointerEnter={() => onLight({ squares: squaresOf(row) })}
            onPointerLeave={() => onLight({})}
          >
            {wire}
          </li>
        ))}
      </ul>
      <div
        ref={frame}
        class="scroll"
        tabIndex={0}
        role="img"
        aria-label={`A circuit of ${counted(layout.gates, "gate")}. Its OpenQASM has them as text.`}
      >
        <svg
          viewBox={`0 0 ${left} ${height}`}
          style={{ width: rem(left), height: rem(height) }}
          aria-hidden="true"
        >
          {drawn}
        </svg>
      </div>
    </div>
  );
}
