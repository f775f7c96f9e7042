/** The list of this browser's games, on the first page. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { once } from "../ui/controls";
import { type Recent, remember, remove, useRecent } from "./recent";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function YourGames(): VNode | null {
  const games = useRecent();
  // The list holds a game's only key, so a slip of the finger can be taken back.
  const [removed, setRemoved] = useState<Recent[]>([]);
  if (!games.length && !removed.length) return null;
  return (
    <>
      <h2>Your games</h2>
      <ul class="recent">
        {games.map((game) => (
          <li key={game.path} class="row">
            <span class="grow">
              <a href={`#/${game.path}`}>{game.title}</a> {game.company}
              <small class="quiet">
                {game.time && `${DATE.format(game.time)} · `}
                {game.standing}
              </small>
            </span>
            <button
              type="button"
              aria-label={`Remove ${game.title}`}
              onClick={once(() => (remove(game), setRemoved([game, ...removed])))}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
      {removed[0] && (
        <p class="row notice" role="status">
          <span class="grow">{removed[0].title} is removed from this list.</span>
          <button
            type="button"
            onClick={() => (removed.slice(0, 1).forEach(remember), setRemoved(removed.slice(1)))}
          >
            Put it back
          </button>
        </p>
      )}
    </>
  );
}
