/** The new-game dialog. It remembers each game's settings. */

import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";

import { ask, MenuContext, useAnswer, useProblem } from "../api";
import { keep, useStored } from "../stored";
import type {
  LoadedGame,
  MenuGame,
  Mode,
  NewGameRequest,
  Options,
  SeatKey,
  Setup,
  Side,
} from "../types";
import { BackendSelect, Dialog, ModeSelect, Problem, Select } from "../ui/controls";
import { capital, counted, gameTitle } from "../words";
import { HowToPlay } from "./HowToPlay";
import { OptionFields, optionsInForce } from "./OptionFields";
import { offeredBackend, offeredPlayer, type Seating, seatingOf, usualAgent } from "./seating";

interface Settings {
  options: Options;
  /** Who has the `player`'s side, which is White unless an option says otherwise. */
  first: string;
  second: string;
  backend: string;
  mode: Mode;
}

/** A saved game or move text to go on from. */
interface Source {
  name: string;
  text: Blob;
  number: number;
}

type Players = Pick<NewGameRequest, Side> & Partial<NewGameRequest>;

let isStarting = false;

/** A second press, while the first is on its way, starts nothing. */
export async function begin(setup: Setup, players: Players, query = ""): Promise<void> {
  if (isStarting) return;
  isStarting = true;
  try {
    const request: NewGameRequest = { ...setup, backend: "sim", ...players };
    const { key } = await ask<SeatKey>("games", request);
    location.hash = `#/game/${key}${query}`;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  } finally {
    isStarting = false;
  }
}

function sourceOf(linked?: Setup): Source | undefined {
  const text = new Blob([JSON.stringify({ format: 1, ...linked })]);
  return linked && { name: "the link", text, number: 0 };
}

interface Props {
  about: MenuGame;
  linked?: Setup;
  onClose: () => void;
}

export function NewGame({ about: asked, linked, onClose }: Props): VNode {
  const menu = useContext(MenuContext);
  const [stored, store] = useStored<Settings>(`new.${asked.name}`, {
    options: {},
    first: "human",
    second: usualAgent(asked),
    backend: "sim",
    mode: "faithful",
  });
  const [source, setSource] = useState(() => sourceOf(linked));
  const [pasted, setPasted] = useState<string>();
  // What is chosen for a loaded game is not remembered.
  const [changed, setChanged] = useState<Partial<Seating>>({});
  const [error, fail] = useProblem(JSON.stringify([stored, changed, source?.number]));

  const options = optionsInForce(stored.options);
  const loaded = useAnswer<LoadedGame>(
    source ? `records/${encodeURIComponent(asked.name)}?${new URLSearchParams(options)}` : null,
    source?.text,
    String(source?.number),
    pasted ? 300 : 0,
  );
  const game = loaded.value;
  const about = menu.games.find(({ name }) => name === game?.setup.game) ?? asked;
  const firstSide = options.player === "black" ? "black" : "white";
  const usual: Seating = {
    white: offeredPlayer(firstSide === "white" ? stored.first : stored.second, about),
    black: offeredPlayer(firstSide === "black" ? stored.first : stored.second, about),
    backend: offeredBackend(stored.backend, menu) ?? "sim",
    mode: stored.mode,
  };
  const seating = {
    ...(game ? seatingOf(game, about, menu, usual, stored.second) : usual),
    ...changed,
  };

  const choose = (change: Partial<Seating>, remembered: Partial<Settings> = change) =>
    source ? setChanged({ ...changed, ...change }) : store(remembered);
  const open = (name: string, text?: Blob) => {
    setSource(text && { name, text, number: performance.now() });
    setChanged({});
  };
  const paste = (text: string) => {
    setPasted(text);
    open("the moves", text.trim() ? new Blob([text]) : undefined);
  };
  const load = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const [file] = input.files ?? [];
    if (file) open(file.name, file);
    setPasted(undefined);
    input.value = "";
  };
  const restore = () => {
    keep(`new.${asked.name}`, {});
    setPasted(undefined);
    open("");
  };
  const submit = (event: Event) => {
    event.preventDefault();
    begin(game?.setup ?? { game: about.name, options }, seating).catch(fail);
  };
  const seat = (side: Side) => (
    <Select
      label={capital(side)}
      value={seating[side]}
      choices={[["human", "A person, here"], ["guest", "A person, by a link"], ...about.agents]}
      onChange={(name) =>
        choose({ [side]: name }, side === firstSide ? { first: name } : { second: name })
      }
    />
  );
  return (
    <Dialog title={gameTitle(about.name)} onClose={onClose}>
      <div class="row">
        <p class="quiet grow">{capital(about.summary)}.</p>
        <HowToPlay about={about} />
      </div>
      <form onSubmit={submit}>
        <div class="fields">
          {seat("white")}
          {seat("black")}
          <BackendSelect
            label="Measure on"
            value={seating.backend}
            onChange={(backend) => choose({ backend })}
          />
          <ModeSelect
            label="Compile mode"
            value={seating.mode}
            onChange={(mode) => choose({ mode })}
          />
        </div>
        <hr />
        {!game?.is_record && (
          <OptionFields
            about={asked}
            options={stored.options}
            onChange={(options) => store({ options })}
          />
        )}
        <footer>
          {pasted !== undefined && (
            <label class="field">
              <span>Moves, PGN, PDN or a saved game</span>
              <textarea
                rows={3}
                value={pasted}
                spellcheck={false}
                autocapitalize="off"
                onInput={(event) => paste(event.currentTarget.value)}
              />
            </label>
          )}
          {game && (
            <p role="status">
              It goes on from the position after {counted(game.setup.moves?.length ?? 0, "move")},
              with {capital(game.turn)} to move
              {game.is_record && ", and keeps that game's own options"}.
            </p>
          )}
          <Problem
            text={error ?? (loaded.error && `Cannot read ${source?.name}. ${loaded.error}`)}
          />
          <div class="row">
            <button class="primary" disabled={!!source && !(loaded.isFresh && game)}>
              Start
            </button>
            <label class="button">
              Load a game…
              <input type="file" class="unseen" onChange={load} />
            </label>
            {pasted === undefined && (
              <button type="button" onClick={() => paste("")}>
                Paste moves
              </button>
            )}
            <button type="button" onClick={restore}>
              Restore defaults
            </button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}
