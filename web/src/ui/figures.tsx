/** Small pictures of chances and phases. */

import type { VNode } from "preact";

import { percent } from "../words";

export interface Bar {
  name: string;
  chance: number;
  note?: string;
  isChosen?: boolean;
}

/** The likeliest of some chances, and always the chosen one. */
export function Bars({ bars, most = 6 }: { bars: Bar[]; most?: number }): VNode {
  const order = bars.length > most ? bars.toSorted((a, b) => b.chance - a.chance) : bars;
  const shown = order.filter((bar, place) => place < most || bar.isChosen);
  return (
    <ul class="bars">
      {shown.map(({ name, chance, note, isChosen }) => (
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
      {shown.length < bars.length && <li class="more">and {bars.length - shown.length} more</li>}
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
