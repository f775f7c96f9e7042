/** Builds a circuit by hand. The text is the circuit, and the drawing is one more way to edit it. */

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { ComposeRequest, Composition, Fault, GateKind } from "../types";
import { added, type Cell, controlled, type Draft, moved, removed, rewritten } from "./edits";
import { Editor } from "./Editor";
import { Outcome } from "./Outcome";
import { ends, gateOn, type Tool, toolsFor } from "./palette";
import { useDrag } from "./useDrag";
import { Wires } from "./Wires";

interface Props {
  text: string;
  onChange: (text: string) => void;
  faults?: Fault[];
  /** The only gates to offer. */
  allowed?: string[] | null;
  /** The bitstring that it starts from, which the student may then change. Without one, all wires start as 0. */
  input?: string;
}

/** A tool from the palette with the places touched so far, or else the part of a gate that is selected. */
interface Hand {
  tool?: Tool;
  cells: Cell[];
}

function prompt({ tool, cells }: Hand): string {
  if (!tool && cells.length) return "Touch an empty place to move it there.";
  if (!tool) return "Drag a gate onto a wire, or touch it and then its wires.";
  if (!tool.kind) return "Touch a free wire in the column of a gate.";
  if (cells.length < tool.controls.length) return "Touch the wire of a control.";
  if (tool.kind.qubits === 1) return "Touch the wire that it acts on.";
  return `Touch its ${cells.length === tool.controls.length ? "first" : "second"} wire.`;
}

export function Composer({ text, onChange, faults = [], allowed = null, input }: Props): VNode {
  const [hand, setHand] = useState<Hand>({ cells: [] });
  const [ones, setOnes] = useState(
    [...(input ?? "")].reverse().flatMap((bit, wire) => (bit === "1" ? [wire] : [])),
  );
  const drag = useDrag();
  const selected = hand.tool ? undefined : hand.cells[0];
  const kinds = useAnswer<GateKind[]>("composer/gates").value ?? [];
  const request: ComposeRequest = { qasm: text, ones, done: selected ? selected.column + 1 : null };
  const { value, error, isFresh } = useAnswer<Composition>("composer", request);
  // While the text has a slip in it, the last good drawing stays.
  const latest = useRef<Draft | undefined>(undefined);
  if (isFresh && value) latest.current = { ...value, text };
  const draft = latest.current;
  const isCurrent = draft?.text === text;

  const edit = (change: (draft: Draft) => string | undefined) => {
    const next = draft && isCurrent ? change(draft) : undefined;
    if (next === undefined) return;
    onChange(next);
    setHand({ cells: [] });
  };
  const place = (tool: Tool, cell: Cell, wires: number[]) =>
    edit((draft) =>
      tool.kind
        ? added(draft, cell.column, gateOn(tool, tool.kind, wires), tool.kind)
        : controlled(draft, cell, tool.controls[0] ?? true),
    );
  const dropTool = (tool: Tool) => (cell?: Cell) => {
    if (!cell || !draft) return;
    const first = Math.min(cell.wire, draft.wires.length - ends(tool));
    place(
      tool,
      cell,
      Array.from({ length: ends(tool) }, (_, end) => first + end),
    );
  };
  const isFilled = ({ column, wire }: Cell) =>
    !!draft?.statements[column]?.marks.some(([own]) => own === wire);
  const touch = (cell: Cell) => {
    const { tool } = hand;
    if (tool) {
      const cells = [...hand.cells.filter(({ wire }) => wire !== cell.wire), cell];
      const wires = cells.map(({ wire }) => wire);
      return cells.length < ends(tool)
        ? setHand({ tool, cells })
        : place(tool, cells[0] ?? cell, wires);
    }
    if (selected && !isFilled(cell)) return edit((draft) => moved(draft, selected, cell));
    const isAgain = selected?.column === cell.column && selected.wire === cell.wire;
    setHand({ cells: isFilled(cell) && !isAgain ? [cell] : [] });
  };
  const remove = (cell: Cell) =>
    edit((draft) => (isFilled(cell) ? removed(draft, cell) : undefined));
  const gate = selected && draft?.statements[selected.column]?.gate;
  const flip = (wire: number) =>
    setOnes(ones.includes(wire) ? ones.filter((own) => own !== wire) : [...ones, wire]);

  return (
    <div
      class={`composer ${error && isFresh ? "stale" : ""}`}
      aria-busy={!isFresh}
      onKeyDown={(event) => event.key === "Escape" && setHand({ cells: [] })}
    >
      <div class="row palette" role="group" aria-label="Gates">
        {toolsFor(allowed, kinds, draft?.wires.length ?? 0).map((tool) => (
          <button
            key={tool.name}
            type="button"
            class={tool.label.includes("SWAP") ? "exchange" : "turn"}
            aria-label={tool.name}
            aria-pressed={tool.name === hand.tool?.name}
            onClick={(event) =>
              drag.isAfterDrag(event) ||
              setHand({ tool: tool.name === hand.tool?.name ? undefined : tool, cells: [] })
            }
            {...drag.handle(tool.label, dropTool(tool))}
          >
            {tool.label}
          </button>
        ))}
      </div>
      {draft && (
        <Wires
          draft={draft}
          ones={ones}
          onFlip={input === undefined ? undefined : flip}
          chosen={hand.cells}
          drag={drag}
          onTouch={touch}
          onDrop={(from, to) => (to ? edit((draft) => moved(draft, from, to)) : remove(from))}
          onDelete={remove}
        />
      )}
      <div class="row steady">
        <span class="quiet" role="status">
          {error && isFresh ? `${error}. The drawing shows the last good text.` : prompt(hand)}
        </span>
        {selected && gate?.angles && (
          <label class="field short">
            <span>Angle</span>
            <input
              key={selected.column}
              defaultValue={gate.angles}
              onKeyDown={(event) =>
                event.key === "Enter" && (event.preventDefault(), event.currentTarget.blur())
              }
              onChange={({ currentTarget: { value } }) =>
                edit((draft) => rewritten(draft, selected.column, { ...gate, angles: value }))
              }
            />
          </label>
        )}
        {selected && (
          <button type="button" onClick={() => remove(selected)}>
            Remove
          </button>
        )}
      </div>
      {draft && (
        <>
          <p class="quiet">
            {draft.is_stopped
              ? "The state before the first measurement that other gates follow:"
              : `The state ${selected ? `after gate ${selected.column + 1}` : "at the end"}:`}
          </p>
          <Outcome state={draft.state} />
        </>
      )}
      <Editor
        text={text}
        faults={faults}
        onChange={(text) => (setHand({ cells: [] }), onChange(text))}
      />
      {drag.carried && (
        <span class="in-hand" style={{ left: `${drag.carried.x}px`, top: `${drag.carried.y}px` }}>
          {drag.carried.label}
        </span>
      )}
    </div>
  );
}
