/** A game's own options, in the new-game dialog. */

import type { VNode } from "preact";
import { useContext } from "preact/hooks";

import { MenuContext } from "../api";
import type { MenuGame, Options, OptionSpec } from "../types";
import { Select } from "../ui/controls";
import { capital } from "../words";
import { Prior } from "./Prior";

const LABELS = new Map(
  Object.entries({
    cap: "Most phantoms",
    coins: "Most open pairs",
    collapse: "Where a ghost collapses",
    draw: "Moves to a draw",
    fen: "First position",
    fen_b: "First position of board B",
    growth: "Speed of spreading",
    hyper: "Hide more",
    level: "Quantum level",
    numbered: "Numbered pieces",
    player: "The player's colour",
    prior: "Secret back rank",
    repetition: "Third repetition",
    rows: "Rows of pieces",
    rules: "Edition of the rules",
    seed: "Seed of the odds",
    settle: "Chance at which a cloud settles",
    size: "Board size",
    start: "Back ranks",
    terms: "Most terms",
  }),
);

const CHOICES = new Map(
  Object.entries({
    true: "yes",
    false: "no",
    960: "shuffled",
    double960: "shuffled, each by itself",
  }),
);

/** Only a secret back rank has a prior. */
const applies = (name: string, options: Options) =>
  name !== "prior" || options.start === "double960";

/** Those that are set, and that the dialog shows. */
export function optionsInForce(options: Options): Options {
  const entries = Object.entries(options);
  return Object.fromEntries(
    entries.filter(([name, value]) => value.trim() && applies(name, options)),
  );
}

function Field({
  spec,
  value,
  onChange,
}: {
  spec: OptionSpec;
  value: string;
  onChange: (value: string) => void;
}): VNode {
  const most = useContext(MenuContext).option_limits[spec.name];
  const label = LABELS.get(spec.name) ?? capital(spec.name);
  return (
    <div class={spec.name.startsWith("fen") ? "wide" : undefined} data-option={spec.name}>
      {spec.choices.length ? (
        <Select
          label={label}
          value={value || spec.default}
          choices={spec.choices.map((own) => [own, CHOICES.get(own) ?? own])}
          onChange={onChange}
        />
      ) : (
        <label class="field">
          <span>{label}</span>
          <input
            value={value}
            placeholder={spec.default}
            spellcheck={false}
            autocapitalize="off"
            onInput={(event) => onChange(event.currentTarget.value)}
          />
        </label>
      )}
      <small class="quiet">{capital(worded(spec, most))}</small>
    </div>
  );
}

/** Its meaning with the choices as the dialog names them, and with the server's own limit. */
function worded({ meaning, choices }: OptionSpec, most?: number): string {
  const named = meaning.replace(
    /\w+/g,
    (word) => (choices.includes(word) && CHOICES.get(word)) || word,
  );
  return most === undefined ? named : named.replace(/\d+$/, String(most));
}

interface Props {
  about: MenuGame;
  options: Options;
  onChange: (options: Options) => void;
}

export function OptionFields({ about, options, onChange }: Props): VNode {
  const set = (name: string) => (value: string) => onChange({ ...options, [name]: value });
  const shown = about.options.filter(({ name }) => applies(name, options));
  return (
    <div class="fields">
      {shown.map((spec) => (
        <Field
          key={spec.name}
          spec={spec}
          value={options[spec.name] ?? ""}
          onChange={set(spec.name)}
        />
      ))}
      {shown.some(({ name }) => name === "prior") && (
        <Prior game={about.name} options={optionsInForce(options)} onChange={set("prior")} />
      )}
    </div>
  );
}
