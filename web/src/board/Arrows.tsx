import type { VNode } from "preact";

import type { Geometry } from "./geometry";

export interface Arrow {
  from: string;
  to: string;
  /** A bond has no head. */
  kind: "plan" | "hint" | "refused" | "maybe" | "bond";
}

export function Arrows({ arrows, geometry }: { arrows: Arrow[]; geometry: Geometry }): VNode {
  const draw = ({ from, to, kind }: Arrow, index: number) => {
    const [x, y] = geometry.place(from);
    const [toX, toY] = geometry.place(to);
    const tip = Math.hypot(toX - x, toY - y) - 0.22;
    const angle = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
    return (
      <g key={index} class={kind} transform={`translate(${x + 0.5} ${y + 0.5}) rotate(${angle})`}>
        <path class="shaft" d={`M0.32 0H${kind === "bond" ? tip - 0.1 : tip - 0.24}`} />
        {kind !== "bond" && <path class="head" d={`M${tip} 0l-0.26 0.17v-0.34z`} />}
      </g>
    );
  };
  return (
    <svg class="arrows" viewBox={`0 0 ${geometry.size} ${geometry.size}`} aria-hidden="true">
      {arrows.filter(({ from, to }) => from !== to).map(draw)}
    </svg>
  );
}
