/** The opponent's pieces in cloud chess and hidden chess: the tally, and a card for each. */

import type { VNode } from "preact";

import { Figure } from "../board/Figure";
import type { Lit } from "../board/Table";
import { usePreferences } from "../stored";
import type { PositionView, Side } from "../types";
import { Check, Select } from "../ui/controls";
import { Bars } from "../ui/figures";
import { capital, counted, KINDS, other } from "../words";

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

/** The figures are the player's, and so are turned round for the other side's `own` seat. */
export function Tally({ view, own }: { view: PositionView; own?: Side }): VNode {
  const { fields, player, blind } = view;
  const { uncertain, bits = 0, method, report } = fields;
  const side = own ?? player;
  const [taken = [], lost = []] =
    side === player ? [fields.taken, fields.lost] : [fields.lost, fields.taken];
  const lead = (side === player ? 1 : -1) * (fields.lead ?? 0);
  const by = own ? "" : ` by ${capital(side)}`;
  // Whoever sees hidden chess's true board is uncertain of nothing.
  const isUncertain = blind || !method;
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
      {isUncertain && figure("Uncertain pieces", uncertain)}
      {isUncertain && figure("Bits", bits.toFixed(1))}
      {isUncertain && figure("Odds", method)}
      <Spoils label={`Taken${by}`} kinds={taken} side={other(side)} />
      <Spoils label={`Lost${by}`} kinds={lost} side={side} />
      {figure(
        own ? "Lead" : `${capital(side)}'s lead`,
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
      {preferences.cards && !cards.length && (
        <p class="quiet">
          {view.fields.method && !view.blind
            ? "This is the true board."
            : "Every piece is in a known place."}
        </p>
      )}
      {preferences.cards && (
        <ul class="piece-cards">
          {cards.map(({ name, kind, chances, bits }) => (
            <li
              key={name}
              onPointerEnter={() => onLight({ piece: name })}
              // A finger leaves as soon as it lifts.
              onPointerLeave={({ pointerType }) => pointerType === "mouse" && onLight({})}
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
