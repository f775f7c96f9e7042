/** Small pictures of chances and phases. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";

import type { Outcome } from "../types";
import { capital, percent } from "../words";

export interface Bar {
  name: string;
  chance: number;
  note?: string;
  isChosen?: boolean;
}

/** The likeliest of some chances, and always the chosen one. The rest show on request. */
export function Bars({ bars, most = 6 }: { bars: Bar[]; most?: number }): VNode {
  const [isOpen, setOpen] = useState(false);
  const order = bars.length > most ? bars.toSorted((a, b) => b.chance - a.chance) : bars;
  const few = order.filter((bar, place) => place < most || bar.isChosen);
  return (
    <ul class="bars">
      {(isOpen ? order : few).map(({ name, chance, note, isChosen }) => (
        <li key={name} class={isChosen ? "chosen" : undefined}>
          <code>{name}</code>
          <span class="track">
            <span style={{ width: `${100 * chance}%` }} />
          </span>
          <span class="number">{percent(chance)}</span>
          <span class={note && note.length > 24 ? "note long" : "note"}>
            {isChosen && "✓ "}
            {note}
          </span>
        </li>
      ))}
      {few.length < bars.length && (
        <More count={bars.length - few.length} isOpen={isOpen} onToggle={setOpen} />
      )}
    </ul>
  );
}

function More({
  count,
  isOpen,
  onToggle,
}: {
  count: number;
  isOpen: boolean;
  onToggle: (isOpen: boolean) => void;
}): VNode {
  return (
    <li class="more">
      <button type="button" class="plain" aria-expanded={isOpen} onClick={() => onToggle(!isOpen)}>
        {isOpen ? "show fewer" : `and ${count} more`}
      </button>
    </li>
  );
}

/** A measurement's outcomes, each by what it means and then by its code. */
export function Outcomes({ outcomes, chosen }: { outcomes: Outcome[]; chosen?: Outcome }): VNode {
  const [isOpen, setOpen] = useState(false);
  const order = outcomes.length > 3 ? outcomes.toSorted((a, b) => b.chance - a.chance) : outcomes;
  const few = order.filter((own, place) => place < 3 || own === chosen);
  return (
    <ul class="outcomes">
      {(isOpen ? order : few).map((own) => (
        <li key={own.name} class={own === chosen ? "chosen" : undefined}>
          <span class="number" style={{ "--share": `${100 * own.chance}%` }}>
            {percent(own.chance)}
          </span>
          <span>
            {own === chosen && "✓ "}
            {capital(own.meaning)} <code class="quiet">@{own.name}</code>
          </span>
        </li>
      ))}
      {few.length < outcomes.length && (
        <More count={outcomes.length - few.length} isOpen={isOpen} onToggle={setOpen} />
      )}
    </ul>
  );
}

/** A needle at the phase, with 0 to the right. The disc's area is the chance, if one is given. */
export function Dial({ phase, chance = 0 }: { phase: number; chance?: number }): VNode {
  return (
    <svg class="dial" viewBox="-10 -10 20 20" aria-hidden="true">
      <circle r="9" class="face" />
      <circle r={9 * Math.sqrt(chance)} class="disc" />
      <path d="M0 0H9" transform={`rotate(${(-phase * 180) / Math.PI})`} />
    </svg>
  );
}
