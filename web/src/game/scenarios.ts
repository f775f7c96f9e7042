/** Five-minute games with a guide. The page plays Black's replies. */

import type { Setup } from "../types";

export interface Scenario {
  title: string;
  summary: string;
  setup: Setup;
  /** What to say before each move. A move with nothing to say plays itself. */
  script: [move: string, advice?: string][];
  moral: string;
}

export const SCENARIOS: Record<string, Scenario> = {
  split: {
    title: "A piece in two places",
    summary: "Split a piece, then find out where it is.",
    setup: { game: "checkers" },
    script: [
      [
        "c3^b4d4",
        "Split the piece on c3. Choose Split, then click c3, b4 and d4. Watch the gates appear beside the board.",
      ],
      ["f6-e5"],
      [
        "d4xf6",
        "Half of your piece can capture on e5, but only if it is really on d4. Point at f6 to see the odds, and jump.",
      ],
    ],
    moral:
      "The capture forced a measurement. One run of the circuit gave one bitstring, and the piece is now whole on the square that it named. Undo and jump again: it goes each way half the time.",
  },
  entangle: {
    title: "A capture that may have happened",
    summary: "Entangle two pieces, and settle both with one measurement.",
    setup: { game: "checkers", options: { fen: "W:Wc3,e1,g3:Ba5,h8" } },
    script: [
      ["c3^b4d4", "Split the piece on c3 between b4 and d4."],
      ["a5xc3"],
      [
        "e1-d2",
        "Black jumped b4 without looking, so the capture both happened and did not. Point at c3, a5 and d4 to see how they depend on each other. Then step from e1 to d2.",
      ],
      ["c3xe1"],
    ],
    moral:
      "Black tried to capture with a piece that was only half there, and that measured it. The same bitstring also decided whether your first piece was ever taken: the two were entangled.",
  },
  merge: {
    title: "Two halves make a whole",
    summary: "Merge a knight for certain, then spoil the merge with a phase.",
    setup: { game: "split-chess" },
    script: [
      ["b1^a3c3", "Split the knight on b1. Choose Split, then click b1, a3 and c3."],
      ["h7h6"],
      [
        "a3c3^b1",
        "Choose Merge, click a3 and c3, and point at b1. Two coin flips would bring it home half the time. Look at the preview, and merge.",
      ],
      ["h6h5"],
      [
        "b1^a3c3",
        "It arrived for certain, because the amplitudes added up. Now split it the same way again.",
      ],
      ["g7g6"],
      ["c3e4", "Each move turns a part's phase by 90°. Take the part on c3 to e4."],
      ["g6g5"],
      [
        "e4c3",
        "Bring it back to c3. The chances are as they were, but its phase has turned by 180°.",
      ],
      ["a7a6"],
      ["a3c3^b1", "Make the same merge as before: a3, c3, b1."],
    ],
    moral:
      "This time the amplitudes on b1 cancelled, and the whole knight is on c3. Same chances, same move, opposite result: that is interference, and no coin can imitate it.",
  },
};
