/** EigenChess's two boards, each by itself. */

import type { VNode } from "preact";

import { Picture } from "../board/Grid";
import type { PositionView, Side } from "../types";

export function Boards({ view: { board }, bottom }: { view: PositionView; bottom: Side }): VNode {
  const draw = (name: string) => {
    const pieces = board.pieces.filter(({ mark }) => !mark || mark.startsWith(name));
    const ghosts = pieces.filter(({ mark }) => mark).map(({ square }) => square);
    return (
      <figure key={name}>
        <figcaption>Board {name}</figcaption>
        <Picture
          size={board.size}
          bottom={bottom}
          pieces={pieces}
          label={`Board ${name}, with ghosts on ${ghosts.join(", ") || "no square"}`}
        />
      </figure>
    );
  };
  return <div class="both-boards">{["A", "B"].map(draw)}</div>;
}
