/** A game's rules in brief. They are the manual's own page, with a board for each of its commands. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import manual from "../../../docs/how-to-play.md";
import { useAnswer } from "../api";
import { Picture } from "../board/Grid";
import { describe } from "../board/Occupants";
import type { MenuGame, PositionRequest, PositionView, Setup } from "../types";
import { Dialog } from "../ui/controls";
import { capital, gameTitle } from "../words";

/** A paragraph, and the position that follows it. */
interface Rule {
  text: string;
  setup?: Setup;
}

/** Reads `ketboard show GAME [-o KEY=VALUE]… [MOVE]…`. */
function setupOf(command: string): Setup {
  const [, , game = "", ...words] = command.replaceAll("'", "").split(" ");
  const options = words.filter((_, place) => words[place - 1] === "-o");
  const moves = words.filter((word) => word !== "-o" && !options.includes(word));
  return {
    game,
    moves,
    options: Object.fromEntries(options.map((own) => own.split("=") as [string, string])),
  };
}

function rulesOf({ name, summary, notation }: MenuGame): Rule[] {
  const section = manual.split(/^## /m).find((own) => own.startsWith(`${gameTitle(name)}\n`));
  if (!section) {
    const moves = notation.map(([sample, meaning]) => ({ text: `\`${sample}\`: ${meaning}.` }));
    return [{ text: `${capital(summary)}.` }, ...moves];
  }
  const rules: Rule[] = [];
  for (const block of section
    .trim()
    .split(/\r?\n\r?\n/)
    .slice(1)) {
    const command = /^ketboard show .*/m.exec(block)?.[0];
    const last = rules.at(-1);
    if (command && last) last.setup = setupOf(command);
    // A link leads to another page of the manual.
    else if (!block.startsWith("[")) rules.push({ text: block });
  }
  return rules;
}

function Marked({ text }: { text: string }): VNode {
  const mark = (part: string) => {
    if (part.startsWith("**")) return <strong>{part.slice(2, -2)}</strong>;
    return part.startsWith("`") ? <code>{part.slice(1, -1)}</code> : part;
  };
  return <p>{text.split(/(\*\*[^*]+\*\*|`[^`]+`)/).map(mark)}</p>;
}

function Example({ setup }: { setup: Setup }): VNode {
  const { value } = useAnswer<PositionView>("look", {
    position: setup,
    for: "view",
  } satisfies PositionRequest);
  const { size = 8, pieces = [] } = value?.board ?? {};
  const label = pieces
    .slice(0, 16)
    .map((piece) => `${describe([piece], false)} on ${piece.square}`);
  return (
    <div class={value?.blind ? "guessed" : undefined}>
      <Picture size={size} pieces={pieces} label={label.join(", ") || "A board"} hasNames />
    </div>
  );
}

/** A button that opens them. */
export function HowToPlay({ about }: { about: MenuGame }): VNode {
  const [isOpen, setOpen] = useState(false);
  const title = `How to play ${gameTitle(about.name)}`;
  return (
    <>
      <button type="button" aria-label={title} onClick={() => setOpen(true)}>
        How to play
      </button>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          {rulesOf(about).map(({ text, setup }) => (
            <div key={text} class="rule">
              <Marked text={text} />
              {setup && <Example setup={setup} />}
            </div>
          ))}
        </Dialog>
      )}
    </>
  );
}
