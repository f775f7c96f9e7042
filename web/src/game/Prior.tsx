/** Edits the odds of a secret back rank, and shows what the server makes of them. */

import type { VNode } from "preact";

import { useAnswer } from "../api";
import { Figure } from "../board/Figure";
import type { MovePreview, Options, PositionRequest } from "../types";
import { Problem, Scroll } from "../ui/controls";
import { capital, KINDS, percent } from "../words";

const FILES = [..."abcdefgh"];
/** A click moves a cell on to the next of these. A cell with no weight is pinned. */
const STEPS = [undefined, ":3", "", ":0"];

export function Prior({
  game,
  options,
  onChange,
}: {
  game: string;
  options: Options;
  onChange: (prior: string) => void;
}): VNode {
  const entries = (options.prior ?? "")
    .split(",")
    .map((entry) => entry.trim())
    .filter((entry) => entry && entry !== "even");
  const { value, error } = useAnswer<MovePreview>(
    "look",
    { position: { game, options }, for: "preview", move: "deal" } satisfies PositionRequest,
    "",
    100,
  );
  const side = options.player === "black" ? "white" : "black";
  const ranks = value?.questions.find(({ question }) => question.includes(capital(side)))?.outcomes;
  const cell = (letter: string, file: string, place: number) => {
    const name = letter + file;
    const setting = entries.find((entry) => entry.startsWith(name))?.slice(2);
    const next = STEPS[(STEPS.indexOf(setting) + 1) % STEPS.length];
    const chance =
      ranks &&
      percent(
        ranks.reduce((sum, rank) => sum + (rank.name[place] === letter ? rank.chance : 0), 0),
      );
    const word = setting === undefined ? "" : setting ? `×${setting.slice(1)}` : "pin";
    const others = entries.filter((entry) => !entry.startsWith(name));
    return (
      <td key={file}>
        <button
          type="button"
          aria-pressed={!!word}
          aria-label={`${KINDS[letter]} on the ${file}-file ${word} ${chance ?? ""}`}
          onClick={() =>
            onChange([...others, ...(next === undefined ? [] : [name + next])].join(","))
          }
        >
          <b>{word}</b> {chance ?? "–"}
        </button>
      </td>
    );
  };
  return (
    <div class="wide">
      <Scroll label="Prior">
        <table class="prior">
          <caption class="quiet">
            The secret rank's odds. Click a cell to triple it, pin it or rule it out.
          </caption>
          <thead>
            <tr>
              <td />
              {FILES.map((file) => (
                <th key={file}>{file}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[..."KQRBN"].map((letter) => (
              <tr key={letter}>
                <th scope="row">
                  <Figure kind={KINDS[letter] ?? ""} side={side} />
                  <span class="unseen">{KINDS[letter]}</span>
                </th>
                {FILES.map((file, place) => cell(letter, file, place))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <Problem text={error} />
    </div>
  );
}
