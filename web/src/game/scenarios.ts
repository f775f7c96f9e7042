/** Five-minute games with a guide. The page plays Black's replies. */

import scenarios from "../../../workflows/positions/scenarios.json";
import type { Setup } from "../types";

export interface Scenario {
  title: string;
  summary: string;
  setup: Setup;
  /** What to say before each move. A move with nothing to say plays itself. */
  script: [move: string, advice?: string][];
  /** The agent that plays Black, where the script cannot know what is legal. */
  opponent?: string;
  /** Whether the dials are on. */
  phases?: boolean;
  /** It follows the story of the last move, so it must hold however that came out. */
  moral: string;
}

/** In a script, it stands for the opponent's own choice. */
export const ANY_MOVE = "*";

// `ketboard bank fill --scenarios` reads the same file. JSON has no tuples, hence the cast.
export const SCENARIOS = scenarios as unknown as Record<string, Scenario>;
