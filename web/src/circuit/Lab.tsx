/** The noise lab: the position's circuits on several backends, against the exact odds. */

import type { ComponentChildren, VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";

import { MenuContext } from "../api";
import { useStored } from "../stored";
import { start, type Task, useTask } from "../tasks";
import type { CircuitReport, LabRequest, LabResult, Mode, Position } from "../types";
import { Check, download, ModeSelect, Problem, Scroll, Select } from "../ui/controls";
import { capital, percent } from "../words";

const MOST_OUTCOMES = 8;

export function originWords(origin: string): string {
  return { device: "from a device", unverified: "from an unverified service" }[origin] ?? origin;
}

export function Progress<T>({ task }: { task: Task<T> }): VNode {
  return (
    <>
      <span class="quiet" role="status">
        {task.status && `${task.status}…`}
      </span>
      {task.status && task.status !== "running" && (
        <button type="button" onClick={task.leave}>
          Leave the queue
        </button>
      )}
    </>
  );
}

function shares({ counts, outcomes, shots }: CircuitReport): Map<string, number> {
  const found = new Map<string, number>();
  for (const [bits, count] of Object.entries(counts)) {
    const name = outcomes[bits] ?? "invalid";
    found.set(name, (found.get(name) ?? 0) + count / shots);
  }
  return found;
}

/** For each outcome a column from each backend, numbered as in the table, and a line at the exact odds. */
function Histogram({
  runs,
  meanings,
}: {
  runs: CircuitReport[];
  meanings: Record<string, string>;
}): VNode | null {
  const [first] = runs;
  if (!first) return null;
  const all = Object.entries(first.odds).sort((a, b) => b[1] - a[1]);
  const shown = [["invalid", 0] as const, ...all.slice(0, MOST_OUTCOMES)];
  const seen = runs.map(shares);
  const top = Math.max(
    ...shown.flatMap(([name, odds]) => [odds, ...seen.map((own) => own.get(name) ?? 0)]),
  );
  // A whole board's name is too long, so it goes by its bitstring.
  const label = (name: string) =>
    name.length > 10
      ? (Object.keys(first.outcomes).find((bits) => first.outcomes[bits] === name) ?? name)
      : name;
  return (
    <figure>
      <figcaption>
        <strong>{first.title}</strong>{" "}
        <span class="quiet">
          The dashed lines are the exact odds.
          {all.length > MOST_OUTCOMES && ` These are the likeliest of ${all.length} outcomes.`}
        </span>
      </figcaption>
      <Scroll label={`Shots by outcome: ${first.title}`}>
        <div class="histogram">
          {shown.map(([name, odds]) => (
            <div key={name} title={name}>
              <div class="columns">
                {seen.map((own, index) => (
                  <div
                    key={index}
                    class={`series-${index}`}
                    style={{ height: `${(100 * (own.get(name) ?? 0)) / top}%` }}
                  >
                    <span>
                      {percent(own.get(name) ?? 0)}
                      <small class="quiet">#{index + 1}</small>
                    </span>
                  </div>
                ))}
                {odds > 0 && <hr style={{ bottom: `${(100 * odds) / top}%` }} />}
              </div>
              <code>{label(name)}</code>
            </div>
          ))}
        </div>
      </Scroll>
      <ul class="key-lines quiet" aria-label="Key">
        {shown.map(
          ([name]) =>
            meanings[name] && (
              <li key={name}>
                <code>{label(name)}</code>: {meanings[name]}
              </li>
            ),
        )}
      </ul>
    </figure>
  );
}

function Report({ comparison: { report, html, meanings } }: { comparison: LabResult }): VNode {
  const circuits = report.backends[0]?.circuits.length ?? 0;
  const range = ([low, high]: [number, number]) => (
    <small class="quiet">{`${low.toFixed(3)} to ${high.toFixed(3)}`}</small>
  );
  const figures: [string, (run: (typeof report.backends)[number]) => ComponentChildren][] = [
    ["invalid shots", (run) => [run.invalid.toFixed(3), " ", range(run.invalid_interval)]],
    ["distance, raw", (run) => [run.tvd.toFixed(3), " ", range(run.tvd_interval)]],
    ["post-selected", (run) => run.tvd_filtered?.toFixed(3) ?? "–"],
    ["shot noise", (run) => run.shot_noise.toFixed(3)],
    ["pure noise", (run) => run.pure_noise.tvd.toFixed(3)],
  ];
  const heading = (name: string) => (circuits > 1 ? `Mean ${name}` : capital(name));
  return (
    <>
      <p class="quiet">{capital(report.title)}</p>
      <Scroll label="Figures">
        <table class="figures">
          <thead>
            <tr>
              <th>Backend</th>
              {figures.map(([name]) => (
                <th key={name}>{heading(name)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {report.backends.map((run, index) => (
              <tr key={index}>
                <th scope="row">
                  <span class={`key series-${index}`} /> #{index + 1} {run.backend}
                  <small class="quiet">{originWords(run.origin)}</small>
                </th>
                {figures.map(([name, figure]) => (
                  <td key={name} data-label={heading(name)}>
                    <span>{figure(run)}</span>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      <p class="quiet">
        Total variation distance from the exact odds, with 95% intervals. A perfect machine would
        show about the shot noise. Pure noise is what random bits would score.
        {circuits > 1 && ` Each figure is the mean over ${circuits} circuits.`}
        {report.backends.some((run) => run.circuits.some((own) => !own.tells_from_noise)) &&
          " Pure noise would pass a circuit here too, so that cannot tell a good device from a ruined one."}
      </p>
      {report.backends[0]?.circuits.map((_, part) => (
        <Histogram
          key={part}
          meanings={meanings[part] ?? {}}
          runs={report.backends.flatMap((run) => run.circuits[part] ?? [])}
        />
      ))}
      <button type="button" onClick={() => download("report.html", html)}>
        Download the full report
      </button>
    </>
  );
}

export function Lab({
  position,
  stamp,
  isQuantum,
}: {
  position: Position;
  stamp: string;
  isQuantum: boolean;
}): VNode {
  const menu = useContext(MenuContext);
  const defaults = {
    backends: menu.backends.slice(0, 2).map(({ name }) => name),
    shots: "1000",
    scale: 1,
    mode: "faithful" as Mode,
  };
  const [settings, change] = useStored("lab", defaults);
  const chosen = menu.backends.filter(({ name }) => settings.backends.includes(name));
  const isPaid = chosen.some(({ paid }) => paid);
  const backends = chosen.map(({ name }) => name);
  const request = JSON.stringify({
    ...settings,
    position,
    backends,
    shots: Number(settings.shots),
  } satisfies LabRequest);
  // A paid run has a name of its own, so that no move of a slider leaves its queue.
  const name = `lab ${"key" in position ? position.key : ""} ${isPaid ? "paid" : "free"}`;
  const task = useTask<LabResult>(name);
  const canRun = isQuantum && backends.length > 0;
  // Simulators follow the controls. What costs money waits for the button.
  useEffect(() => {
    if (isPaid || !canRun) return;
    const timer = setTimeout(() => start(name, "lab", JSON.parse(request)), 200);
    return () => clearTimeout(timer);
  }, [request, stamp, isPaid, canRun, name]);

  const toggle = (name: string) => (on: boolean) =>
    change({ backends: on ? [...backends, name] : backends.filter((own) => own !== name) });
  return (
    <>
      <fieldset class="row">
        <legend>Backends</legend>
        {menu.backends.map(({ name, paid }) => (
          <Check
            key={name}
            label={paid ? `${name} (paid)` : name}
            value={backends.includes(name)}
            onChange={toggle(name)}
          />
        ))}
      </fieldset>
      <div class="row">
        <Select
          label="Shots"
          value={settings.shots}
          choices={[100, 1000, 4000, menu.most_shots].map((shots) => [
            `${shots}`,
            shots.toLocaleString("en"),
          ])}
          onChange={(shots) => change({ shots })}
        />
        <ModeSelect label="Mode" value={settings.mode} onChange={(mode) => change({ mode })} />
        <label class="field grow">
          <span>Simulated noise × {settings.scale}</span>
          <input
            type="range"
            min={0}
            max={10}
            step={0.25}
            value={settings.scale}
            onInput={(event) => change({ scale: event.currentTarget.valueAsNumber })}
          />
        </label>
      </div>
      <div class="row steady">
        {isPaid && (
          <button
            type="button"
            class="primary"
            disabled={!canRun || !!task.status}
            onClick={() => task.start("lab", JSON.parse(request))}
          >
            Run, from this game's quota
          </button>
        )}
        <Progress task={task} />
      </div>
      {!isQuantum && (
        <p class="quiet">Nothing is uncertain here, so there is nothing to compare yet.</p>
      )}
      {canRun && <Problem text={task.error} />}
      {task.result && (isPaid ? !task.status : canRun) && <Report comparison={task.result} />}
    </>
  );
}
