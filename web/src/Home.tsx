import type { VNode } from "preact";
import { useContext } from "preact/hooks";

import { MenuContext, useAnswer, useProblem } from "./api";
import { CellGrid } from "./board/Cells";
import { Picture } from "./board/Grid";
import { HowToPlay } from "./game/HowToPlay";
import { begin } from "./game/NewGame";
import { SCENARIOS } from "./game/scenarios";
import { YourGames } from "./game/YourGames";
import type { MenuGame, PositionRequest, PositionView } from "./types";
import { once, Problem, useTitle } from "./ui/controls";
import { capital, gameTitle } from "./words";

/** Openings that show each game's idea. */
const SAMPLES = new Map(
  Object.entries({
    checkers: "c3^b4d4 f6^e5g5",
    "split-chess": "b1^a3c3 g8^f6h6 e2e4 d7d5 f1^c4b5",
    "paired-chess": "g1f3+e2e4 d7d5+b8c6",
    "eigen-chess": "g1f3+g1h3 e7e5+d7d5",
    "cloud-chess": "e2e4 e7e5",
    "hidden-chess": "e2e4 e7e5 a2a3 f8c5",
  }),
);

function Cover({ about }: { about: MenuGame }): VNode {
  const { name, summary } = about;
  const { value } = useAnswer<PositionView>("look", {
    position: { game: name, moves: SAMPLES.get(name)?.split(" ") },
    for: "view",
  } satisfies PositionRequest);
  return (
    <div class={`card cover ${value?.blind ? "guessed" : ""}`}>
      <div aria-hidden="true">
        {value?.board.layout ? (
          <CellGrid layout={value.board.layout} pieces={value.board.pieces} />
        ) : (
          <Picture
            size={value?.board.size ?? 8}
            pieces={value?.board.pieces ?? []}
            label="A sample position"
          />
        )}
      </div>
      <div>
        <h3>
          <a href={`#/new/${encodeURIComponent(name)}`}>{gameTitle(name)}</a>
        </h3>
        <p class="quiet">{capital(summary)}.</p>
        <HowToPlay about={about} />
      </div>
    </div>
  );
}

export function Home(): VNode {
  const { games } = useContext(MenuContext);
  const [error, fail] = useProblem();
  useTitle("Play");
  return (
    <main class="home">
      <h1>Board games, played on quantum circuits</h1>
      <p class="lead">
        Split a piece, watch its gates appear, and let one measured bitstring decide the board.
      </p>
      <h2>Five minutes</h2>
      <div class="tiles">
        {Object.entries(SCENARIOS).map(([id, { title, summary, setup, opponent }]) => (
          <button
            key={id}
            type="button"
            class="card tile"
            onClick={once(
              () =>
                void begin(
                  setup,
                  { white: "human", black: opponent ?? "human" },
                  `?scenario=${id}`,
                ).catch(fail),
            )}
          >
            <strong>{title}</strong>
            <span class="quiet">{summary}</span>
          </button>
        ))}
      </div>
      <Problem text={error} />
      <h2>Play</h2>
      <div class="tiles">
        {games.map((about) => (
          <Cover key={about.name} about={about} />
        ))}
      </div>
      <YourGames />
    </main>
  );
}
