/** The opponent's pieces in cloud chess and hidden chess: the tally, and a card for each. */

import type { VNode } from "preact";

import { Figure } from "../board/Figure";
import type { Lit } from "../board/Table";
import { usePreferences } from "../stored";
import type { PositionView, Side } from "../types";
import { Check, Select } from "../ui/controls";
import { Bars } from "../ui/figures";
import { counted, KINDS } from "../words";

const other = (side: Side): Side => (side === "white" ? "black" : "white");

function Spoils({ label, kinds, side }: { label: string; kinds: string[]; side: Side }): VNode {
  const names = kinds.map((letter) => KINDS[letter] ?? letter);
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <span class="spoils" role="img" aria-label={names.join(", ") || "nothing"}>
          {names.length
            ? names.map((kind, index) => <Figure key={index} kind={kind} side={side} />)
            : "–"}
        </span>
      </dd>
    </div>
  );
}

export function Tally({ view: { fields, player, blind } }: { view: PositionView }): VNode {
  const { uncertain, bits = 0, taken = [], lost = [], lead = 0, method, report } = fields;
  const figure = (name: string, value: string | number | undefined) =>
    value !== undefined &&
    value !== "" && (
      <div>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    );
  return (
    <dl class="tally">
      {figure("Uncertain pieces", uncertain)}
      {figure("Bits", bits.toFixed(1))}
      {figure("Odds", method)}
      <Spoils label="Taken" kinds={taken} side={other(player)} />
      <Spoils label="Lost" kinds={lost} side={player} />
      {figure(
        "Lead",
        `${lead > 0 ? "+" : lead < 0 ? "−" : ""}${Math.abs(Number(lead.toFixed(1)))}`,
      )}
      {blind && figure("Moves gained", report?.gained.join(" "))}
      {blind && figure("Moves lost", report?.lost.join(" "))}
    </dl>
  );
}

export function Cards({
  view,
  onLight,
  onCircuit,
}: {
  view: PositionView;
  onLight: (lit: Lit) => void;
  onCircuit: (piece: string) => void;
}): VNode {
  const [preferences, prefer] = usePreferences();
  const { clouds = [], suspects = {} } = view.fields;
  const hidden = Object.entries(suspects).map(([name, { possibilities, bits }]) => {
    const kinds = new Set(Object.keys(possibilities).map((text) => text.charAt(0)));
    return { name, kind: kinds.size === 1 ? [...kinds].join() : "", chances: possibilities, bits };
  });
  const cards = [...clouds, ...hidden]
    .filter((card) => Object.keys(card.chances).length > 1)
    .sort((a, b) => b.bits - a.bits);
  return (
    <>
      <div class="row">
        <Check
          label="Piece cards"
          value={preferences.cards}
          onChange={(cards) => prefer({ cards })}
        />
        {view.blind && (
          <Select
            label="Animate hidden moves"
            value={preferences.replay}
            choices={[
              ["once", "once"],
              ["repeat", "on repeat"],
              ["off", "never"],
            ]}
            onChange={(replay) => prefer({ replay })}
          />
        )}
      </div>
      {preferences.cards && !cards.length && <p class="quiet">Every piece is in a known place.</p>}
      {preferences.cards && (
        <ul class="piece-cards">
          {cards.map(({ name, kind, chances, bits }) => (
            <li
              key={name}
              onPointerEnter={() => onLight({ piece: name })}
              onPointerLeave={() => onLight({})}
              onFocusIn={() => onLight({ piece: name })}
              onFocusOut={() => onLight({})}
            >
              <button
                type="button"
                class="plain"
                title="Show its circuit"
                onClick={() => (onLight({}), onCircuit(name))}
              >
                {kind && <Figure kind={KINDS[kind] ?? ""} side={other(view.player)} />}
                <strong>
                  {KINDS[kind] ?? "piece"} {name}
                </strong>
                <span class="quiet">{counted(Number(bits.toFixed(2)), "bit")}</span>
              </button>
              <Bars
                most={3}
                bars={Object.entries(chances)
                  .map(([name, chance]) => ({ name, chance }))
                  .sort((a, b) => b.chance - a.chance)}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
