/** The pieces' pictures. */

import type { VNode } from "preact";

import type { Side } from "../types";

const BASE = "M24 88h52a3 3 0 0 0 3-3v-3a7 7 0 0 0-7-7H28a7 7 0 0 0-7 7v3a3 3 0 0 0 3 3z";
const ball = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** For each kind its filled shapes, and then the lines drawn on them. */
const SHAPES: Record<string, [string[], string]> = {
  pawn: [
    [
      "M34 75c7-7 10-16 10-25h12c0 9 3 18 10 25z",
      ball(50, 33, 13),
      "M40 45h20a3.5 3.5 0 0 1 0 7H40a3.5 3.5 0 0 1 0-7z",
      BASE,
    ],
    "",
  ],
  knight: [
    [
      "M31 75c0-14 14-18 17-30-5 3-10 4-14 7-3 3-5 6-9 4l-5-4c-2-2-1-5 1-8 5-7 8-14 16-20l1-11 9 8c20 0 30 22 26 54z",
      BASE,
    ],
    `${ball(38, 33, 1.2)}M55 29c8 5 11 18 11 34`,
  ],
  bishop: [
    [
      "M34 75c5-4 8-9 8-15h16c0 6 3 11 8 15z",
      "M50 19c11 8 18 17 18 26 0 7-4 12-9 15H41c-5-3-9-8-9-15 0-9 7-18 18-26z",
      ball(50, 14, 5),
      BASE,
    ],
    "M56 33l-8 13",
  ],
  rook: [["M31 75l4-36h30l4 36z", "M27 17h10v8h8v-8h10v8h8v-8h10v15l-8 7H35l-8-7z", BASE], ""],
  queen: [
    [
      "M30 75L18 33l16 20 1-29 11 27 4-32 4 32 11-27 1 29 16-20-12 42z",
      ball(17, 29, 4.5),
      ball(35, 20, 4.5),
      ball(50, 15, 4.5),
      ball(65, 20, 4.5),
      ball(83, 29, 4.5),
      BASE,
    ],
    "M34 66c10-3 22-3 32 0",
  ],
  king: [
    [
      "M47 6h6v6h7v6h-7v10h-6V18h-7v-6h7z",
      "M50 48c-6-7-8-11-8-15a8 8 0 0 1 16 0c0 4-2 8-8 15z",
      "M32 75c-2-9-15-14-15-26 0-15 22-20 33-2 11-18 33-13 33 2 0 12-13 17-15 26z",
      BASE,
    ],
    "M50 50v13M35 67c10-3 20-3 30 0",
  ],
  man: [[ball(50, 53, 34), ball(50, 48, 34)], ball(50, 48, 23) + ball(50, 48, 13)],
  "crowned man": [[ball(50, 53, 34), ball(50, 48, 34)], "M33 61l-3-24 12 10 8-16 8 16 12-10-3 24z"],
};

export function Figure({ kind, side }: { kind: string; side: Side }): VNode {
  const [shapes, lines] = SHAPES[kind] ?? [[ball(50, 50, 30)], ""];
  return (
    <svg class={`figure ${side}`} viewBox="0 0 100 100" aria-hidden="true">
      {shapes.map((shape) => (
        <path key={shape} d={shape} />
      ))}
      <path class="lines" d={lines} />
    </svg>
  );
}
