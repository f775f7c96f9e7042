/** An experiment's controls, and its figures with their error bars. */

import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";

import { MenuContext } from "../api";
import { originWords, Progress } from "../circuit/Lab";
import { useTask } from "../tasks";
import { BackendSelect, Check, Problem, Scroll } from "../ui/controls";
import { Program } from "./Program";
import type { ControlView, ExperimentReport, ExperimentRequest } from "../types";

function Gauge({
  figure,
  top,
}: {
  figure: ExperimentReport["figures"][number];
  top: number;
}): VNode {
  const { label, value, error, reference, reference_label } = figure;
  const place = (x: number) => `${Math.max(0, (100 * x) / top)}%`;
  return (
    <div class="gauge">
      <p>
        <strong>
          {label} = {value.toFixed(3)} ± {error.toFixed(3)}
        </strong>{" "}
        <span class="quiet">
          The dashed line is {Number(reference.toFixed(3))}: {reference_label}.
        </span>
      </p>
      <div aria-hidden="true">
        <span class="value" style={{ width: place(Math.abs(value)) }} />
        <span
          class="error"
          style={{
            left: place(Math.abs(value) - error),
            width: place(Math.min(2 * error, Math.abs(value) + error)),
          }}
        />
        <span class="reference" style={{ left: place(Math.abs(reference)) }} />
      </div>
    </div>
  );
}

function Result({
  finding: { backend, origin, figures, table, conclusion, circuits, passed },
}: {
  finding: ExperimentReport;
}): VNode {
  const top =
    1.15 *
    Math.max(
      0.1,
      ...figures.flatMap(({ value, error, reference }) => [
        Math.abs(value) + error,
        Math.abs(reference),
      ]),
    );
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {figures.map((figure) => (
        <Gauge key={figure.label} figure={figure} top={top} />
      ))}
      {!passed && <p>{conclusion}</p>}
      <Scroll label="Counts">
        <table>
          <caption class="quiet">
            On {backend}, {originWords(origin)}. Each ± is one standard error.
          </caption>
          <thead>
            <tr>
              {table.columns.map((name, index) =>
                name ? <th key={index}>{name}</th> : <td key={index} />,
              )}
            </tr>
          </thead>
          <tbody>
            {table.rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>What was run</summary>
        {isOpen && circuits.map((qasm, index) => <Program key={index} qasm={qasm} />)}
      </details>
    </>
  );
}

interface Props {
  path: string;
  controls: ControlView[];
  suggested: string;
  /** The program to run, where no lesson gives one. */
  qasm?: string;
  onResult?: (answer: string) => void;
}

type Values = Record<string, string | number | boolean>;

/** How a run was set up. Its answer holds each control as text. */
function settingsOf({ answer }: ExperimentReport): { backend: string; controls: Values } {
  return JSON.parse(answer) as { backend: string; controls: Values };
}

export function Experiment({ path, controls, suggested, qasm, onResult }: Props): VNode {
  const { backends } = useContext(MenuContext);
  const task = useTask<ExperimentReport>(path, ({ answer }) => onResult?.(answer));
  // A result from an earlier visit comes back with the controls that gave it.
  const earlier = task.result && settingsOf(task.result);
  const isOffered = (backend?: string) => backends.some(({ name }) => name === backend);
  const [backend, setBackend] = useState([earlier?.backend, suggested].find(isOffered) ?? "sim");
  const [values, setValues] = useState<Values>({
    ...Object.fromEntries(controls.map(({ name, value }) => [name, value])),
    ...earlier?.controls,
  });
  const [ran, setRan] = useState(qasm);
  const draw = (control: ControlView) => {
    const { name, label } = control;
    const set = (value: string | boolean) => setValues({ ...values, [name]: value });
    return control.kind === "switch" ? (
      <Check key={name} label={label} value={String(values[name]) === "true"} onChange={set} />
    ) : (
      <label key={name} class="field short">
        <span>{label}</span>
        <input
          type="number"
          required
          step="any"
          min={control.min}
          max={control.max}
          value={String(values[name])}
          onInput={(event) => set(event.currentTarget.value)}
        />
      </label>
    );
  };
  return (
    <>
      <form
        class="row"
        onSubmit={(event) => (
          event.preventDefault(),
          setRan(qasm),
          task.start(path, { ...({ backend, controls: values } satisfies ExperimentRequest), qasm })
        )}
      >
        <BackendSelect label="Backend" value={backend} onChange={setBackend} />
        {controls.map(draw)}
        <button
          class="primary"
          aria-disabled={!!task.status}
          onClick={(event) => task.status && event.preventDefault()}
        >
          Run
        </button>
        <Progress task={task} />
      </form>
      <Problem text={task.error} />
      {task.result && ran !== qasm && <p class="quiet">The circuit has changed since this run.</p>}
      {task.result && <Result finding={task.result} />}
    </>
  );
}
