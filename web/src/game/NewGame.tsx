/** The new-game dialog. It remembers each game's settings. */

import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";

import { ask, MenuContext, reason } from "../api";
import { keep, useStored } from "../stored";
import type { MenuGame, Mode, NewGameRequest, Options, OptionSpec, SeatKey, Setup } from "../types";
import { BackendSelect, Dialog, ModeSelect, Problem, Select } from "../ui/controls";
import { capital, counted, gameTitle } from "../words";
import { Prior } from "./Prior";

interface Settings {
  options: Options;
  /** Who has the `player`'s side, which is White unless an option says otherwise. */
  first: string;
  second: string;
  backend: string;
  mode: Mode;
}

type Players = Pick<NewGameRequest, "white" | "black"> & Partial<NewGameRequest>;

export async function begin(setup: Setup, players: Players, query = ""): Promise<void> {
  const request: NewGameRequest = { ...setup, backend: "sim", ...players };
  const { key } = await ask<SeatKey>("games", request);
  location.hash = `#/game/${key}${query}`;
}

function Option({
  spec,
  value,
  onChange,
}: {
  spec: OptionSpec;
  value: string;
  onChange: (value: string) => void;
}): VNode {
  return (
    <div class={spec.name.startsWith("fen") ? "wide" : undefined}>
      {spec.choices.length ? (
        <Select
          label={spec.name}
          value={value || spec.default}
          choices={spec.choices.map((own) => [own, own])}
          onChange={onChange}
        />
      ) : (
        <label class="field">
          <span>{spec.name}</span>
          <input
            value={value}
            placeholder={spec.default}
            spellcheck={false}
            autocapitalize="off"
            onInput={(event) => onChange(event.currentTarget.value)}
          />
        </label>
      )}
      <small class="quiet">{capital(spec.meaning)}</small>
    </div>
  );
}

export function NewGame({
  about: asked,
  linked,
  onClose,
}: {
  about: MenuGame;
  linked?: Setup;
  onClose: () => void;
}): VNode {
  const menu = useContext(MenuContext);
  const [start, setStart] = useState(linked);
  const [error, setError] = useState<string>();
  const about = menu.games.find(({ name }) => name === start?.game) ?? asked;
  const agents = about.agents.map(([name]) => name);
  const second = agents.includes("stockfish:0") ? "stockfish:0" : "search:300ms";
  const defaults: Settings = {
    options: {},
    first: "human",
    second,
    backend: "sim",
    mode: "faithful",
  };
  const [stored, change] = useStored(`new.${about.name}`, defaults);
  // Another server at this address may have offered more.
  const known = (name: string, fallback: string) =>
    ["human", "guest", ...agents].includes(name) ? name : fallback;
  const first = known(stored.first, "human");
  const other = known(stored.second, second);
  const backend = menu.backends.some(({ name }) => name === stored.backend)
    ? stored.backend
    : "sim";

  const options =
    start?.options ??
    Object.fromEntries(Object.entries(stored.options).filter(([, value]) => value.trim()));
  const isSwapped = options.player === "black";
  const [white, black] = isSwapped ? [other, first] : [first, other];
  const setOption = (name: string) => (value: string) =>
    change({ options: { ...stored.options, [name]: value } });
  const seat = (label: string, value: string, isFirst: boolean) => (
    <Select
      label={label}
      value={value}
      choices={[["human", "A person, here"], ["guest", "A person, by a link"], ...about.agents]}
      onChange={(name) => change(isFirst ? { first: name } : { second: name })}
    />
  );
  const fail = (error: unknown) => setError(reason(error));
  const load = (file?: File) => {
    const named = (error: unknown) => setError(`Cannot read ${file?.name}. ${reason(error)}`);
    if (file)
      ask<Setup>(`records/${encodeURIComponent(about.name)}`, file).then(
        (setup) => (setStart(setup), setError(undefined)),
        named,
      );
  };
  const submit = (event: Event) => {
    event.preventDefault();
    begin(
      { ...start, game: about.name, options },
      { white, black, backend, mode: stored.mode },
    ).catch(fail);
  };
  return (
    <Dialog title={gameTitle(about.name)} onClose={onClose}>
      <form onSubmit={submit}>
        <p class="quiet">{capital(about.summary)}.</p>
        <div class="fields">
          {seat("White", white, !isSwapped)}
          {seat("Black", black, isSwapped)}
          <BackendSelect
            label="Measure on"
            value={backend}
            onChange={(backend) => change({ backend })}
          />
          <ModeSelect
            label="Compile mode"
            value={stored.mode}
            onChange={(mode) => change({ mode })}
          />
        </div>
        <hr />
        {start ? (
          <p role="status">
            It goes on from a position after {counted(start.moves?.length ?? 0, "move")}, with that
            game's own options.
          </p>
        ) : (
          <div class="fields">
            {about.options.map((spec) => (
              <Option
                key={spec.name}
                spec={spec}
                value={stored.options[spec.name] ?? ""}
                onChange={setOption(spec.name)}
              />
            ))}
            {options.start === "double960" &&
              about.options.some(({ name }) => name === "prior") && (
                <Prior game={about.name} options={options} onChange={setOption("prior")} />
              )}
          </div>
        )}
        <footer>
          <Problem text={error} />
          <div class="row">
            <button class="primary">Start</button>
            <label class="button">
              Load a game…
              <input
                type="file"
                class="unseen"
                onChange={(event) => (
                  load(event.currentTarget.files?.[0]),
                  (event.currentTarget.value = "")
                )}
              />
            </label>
            <button
              type="button"
              onClick={() => (
                keep(`new.${about.name}`, {}),
                setStart(undefined),
                setError(undefined)
              )}
            >
              Restore defaults
            </button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}
