/** The composer by itself. It opens the circuit of any move, and runs on any of the server's backends. */

import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";

import { ask, MenuContext, Refusal, useProblem } from "../api";
import { Experiment } from "../lessons/Experiment";
import { useStored } from "../stored";
import type { ControlView, DrawnCircuit, PositionRequest } from "../types";
import { download, Problem, Select, useTitle } from "../ui/controls";
import { gameTitle } from "../words";
import { Composer } from "./Composer";
import { withWire } from "./edits";
import { FIRST, openInSandbox } from "./opening";

const SHOTS: ControlView = {
  name: "shots",
  label: "Shots",
  kind: "number",
  value: 1000,
  min: 20,
  max: 10000,
};

function OpenMove(): VNode {
  const { games } = useContext(MenuContext);
  const [game, setGame] = useState(games[0]?.name ?? "");
  const [moves, setMoves] = useState("");
  const [error, fail] = useProblem(`${game} ${moves}`);
  const open = (circuits: DrawnCircuit[]) => {
    const newest = ({ moves }: DrawnCircuit) => moves.at(-1) ?? 0;
    const found = circuits
      .filter((own) => own.diagram.gates)
      .sort((a, b) => newest(b) - newest(a))[0];
    fail(
      found
        ? undefined
        : new Refusal("nothing is uncertain after those moves, so they have no gates.", 0),
    );
    if (found) openInSandbox(found.qasm);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    const position = { game, moves: moves.split(/[\s,]+/).filter(Boolean) };
    const request: PositionRequest = { position, for: "circuits", choice: { mode: "literal" } };
    ask<DrawnCircuit[]>("look", request).then(open, fail);
  };
  return (
    <>
      <form class="row" onSubmit={submit}>
        <Select
          label="Game"
          value={game}
          choices={games.map(({ name }) => [name, gameTitle(name)])}
          onChange={setGame}
        />
        <label class="field grow">
          <span>Moves</span>
          <input
            required
            value={moves}
            placeholder={
              game === "checkers" ? "c3^b4d4 f6-e5" : game === "split-chess" ? "b1^a3c3 e7e5" : ""
            }
            onInput={(event) => setMoves(event.currentTarget.value)}
          />
        </label>
        <button>Open their circuit</button>
      </form>
      <Problem text={error} />
    </>
  );
}

export function Sandbox(): VNode {
  const [{ qasm, earlier }, change] = useStored("sandbox", FIRST);
  const [wire, setWire] = useState("");
  useTitle("Composer");
  const addWire = (event: Event) => {
    event.preventDefault();
    change({ qasm: withWire(qasm, wire) });
    setWire("");
  };
  return (
    <main class="lesson">
      <h1>Composer</h1>
      <section class="card" aria-label="Your circuit">
        <OpenMove />
        <Composer text={qasm} onChange={(qasm) => change({ qasm })} />
        <form class="row" onSubmit={addWire}>
          <label class="field short">
            <span>Another wire</span>
            <input
              required
              pattern="[A-Za-z_]\w*"
              placeholder="e5"
              value={wire}
              onInput={(event) => setWire(event.currentTarget.value)}
            />
          </label>
          <button>Add</button>
          <button type="button" onClick={() => download("circuit.qasm", qasm)}>
            Download
          </button>
          <button type="button" onClick={() => change({ qasm: FIRST.qasm, earlier: qasm })}>
            Start again
          </button>
          {earlier && earlier !== qasm && (
            <button type="button" onClick={() => change({ qasm: earlier, earlier: qasm })}>
              Back to the earlier circuit
            </button>
          )}
        </form>
      </section>
      <section class="card step" aria-label="Run">
        <Experiment path="composer/run" controls={[SHOTS]} suggested="sim" qasm={qasm} />
      </section>
    </main>
  );
}
