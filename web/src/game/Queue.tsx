/** A measurement that waits for its backend, and the ways out. */

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { Action, GameState, JobStatus } from "../types";
import { BackendSelect, ModeSelect, Problem } from "../ui/controls";
import { capital } from "../words";

function Elapsed({ atFirst }: { atFirst: number }): VNode {
  const [since, setSince] = useState(0);
  useEffect(() => {
    const began = Date.now();
    const timer = setInterval(() => setSince(Date.now() - began), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((atFirst + since) / 1000);
  return (
    <span class="quiet number">{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`}</span>
  );
}

export function Queue({
  state,
  job,
  act,
}: {
  state: GameState;
  job: JobStatus;
  act: (action: Action) => void;
}): VNode {
  const [backend, setBackend] = useState("sim");
  const [mode, setMode] = useState(state.mode);
  const isSame = backend === state.backend && mode === state.mode;
  return (
    <section class="card queue" aria-label="Job">
      <h2>
        {state.view.pending} waits for {state.backend}
      </h2>
      {job.stage === "stuck" ? (
        <Problem text={`${capital(job.reason)}.`} />
      ) : (
        <p>
          <span role="status">{job.stage === "waiting" ? job.status : "Measuring…"}</span>{" "}
          {job.stage === "waiting" && (
            <Elapsed key={state.version} atFirst={state.now - job.since} />
          )}
        </p>
      )}
      {(state.maker || state.sides.length > 0) && job.stage !== "starting" && (
        <div class="row">
          {job.stage === "stuck" && (
            <button
              type="button"
              onClick={() =>
                act({ action: "measure", backend: state.backend ?? "sim", mode: state.mode })
              }
            >
              Try again
            </button>
          )}
          <BackendSelect label="From now on use" value={backend} onChange={setBackend} />
          <ModeSelect label="In mode" value={mode} onChange={setMode} />
          <button
            type="button"
            disabled={isSame}
            onClick={() => act({ action: "measure", backend, mode })}
          >
            {job.stage === "stuck" ? "Measure there" : "Leave the queue"}
          </button>
        </div>
      )}
    </section>
  );
}
