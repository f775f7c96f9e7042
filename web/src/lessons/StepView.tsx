/** One step of a lesson: its text, its board or circuit, and its task. */

import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";

import { ask, reason } from "../api";
import type { Lit } from "../board/Table";
import { CircuitPanel } from "../circuit/CircuitPanel";
import { Composer } from "../composer/Composer";
import type { StepView as Step, Verdict } from "../types";
import { download, Problem } from "../ui/controls";
import { counted } from "../words";
import { Example, usePlayed } from "./Example";
import { Experiment } from "./Experiment";
import { Judgement } from "./Judgement";
import { Program } from "./Program";

interface Props {
  path: string;
  step: Step;
  draft?: string;
  hasPassed: boolean;
  onDraft: (text: string) => void;
  onJudged: (answer: string, passed: boolean) => void;
  /** What goes under the task. */
  children: ComponentChildren;
}

export function StepView({
  path,
  step: { html, position, qasm, task },
  draft,
  hasPassed,
  onDraft,
  onJudged,
  children,
}: Props): VNode {
  const [judged, setJudged] = useState<{ answer: string; verdict: Verdict }>();
  const [error, setError] = useState<string>();
  const [lit, setLit] = useState<Lit>({});
  const [showsCircuit, setShowsCircuit] = useState(false);
  const [moves, setMoves] = useState<string[]>([]);
  const played = usePlayed(position, moves);
  const latest = useRef("");
  const judge = (answer: string) => {
    latest.current = answer;
    const hear = (verdict: Verdict) => {
      // A slow verdict still earns its pass, but does not replace a later one.
      if (verdict.passed || latest.current === answer) onJudged(answer, verdict.passed);
      if (latest.current === answer) setJudged({ answer, verdict });
    };
    setError(undefined);
    ask<Verdict>(`${path}/judge`, answer).then(hear, (error) => setError(reason(error)));
  };
  const text = draft ?? (task?.kind === "program" ? task.starter : "");
  const play = (move: string) => (setMoves([...moves, move]), judge([...moves, move].join(" ")));
  const present =
    { move: moves.join(" "), experiment: judged?.answer }[task?.kind as string] ?? text;
  const verdict = judged?.answer === present ? judged.verdict : undefined;
  // A goal of several moves is not missed until they are all made.
  const movesLeft =
    task?.kind === "move" && !verdict?.passed && !played?.next ? task.most_moves - moves.length : 0;
  const submit = (event: Event) => (event.preventDefault(), judge(text));
  const check = <button class="primary">Check</button>;
  return (
    <div class={`step ${position ? "with-board" : ""}`}>
      <section class="card" aria-label="Task">
        {/* The server made this from Markdown, and turned any HTML in that into text. */}
        <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />
        {qasm && <Program qasm={qasm} />}
        {task?.kind === "move" && (
          <p class="row">
            {movesLeft > 0 && (
              <span class="quiet">
                {task.most_moves === 1
                  ? "Make the move on the board."
                  : `Make the moves of both sides on the board. You have ${counted(movesLeft, "move")} left.`}
              </span>
            )}
            {moves.length > 0 && (
              <button
                type="button"
                class={verdict && !verdict.passed && !movesLeft ? "primary" : undefined}
                onClick={() => setMoves([])}
              >
                Take back {moves.join(" ")}
                {verdict && !verdict.passed && !movesLeft && " and try again"}
              </button>
            )}
          </p>
        )}
        {task?.kind === "number" && (
          <form class="row" onSubmit={submit}>
            <label class="field">
              <span>Your answer</span>
              <input
                required
                value={text}
                placeholder="0.2, 1/√2 or 20%"
                onInput={(event) => onDraft(event.currentTarget.value)}
              />
            </label>
            {check}
          </form>
        )}
        {task?.kind === "choice" && (
          <form onSubmit={submit}>
            <fieldset>
              <legend>Choose one</legend>
              {task.options_html.map((option, index) => (
                <label key={index} class="option">
                  <input
                    type="radio"
                    name="choice"
                    required
                    checked={text === `${index}`}
                    onChange={() => onDraft(`${index}`)}
                  />
                  <span dangerouslySetInnerHTML={{ __html: option }} />
                </label>
              ))}
            </fieldset>
            {check}
          </form>
        )}
        {task?.kind === "program" && (
          <form onSubmit={submit}>
            <Composer
              text={text}
              faults={verdict?.marks}
              allowed={task.gates}
              input={task.inputs?.at(-1) ?? "1"}
              onChange={onDraft}
            />
            <div class="row">
              {check}
              <button type="button" onClick={() => download("exercise.qasm", text)}>
                Download
              </button>
              <button
                type="button"
                onClick={() =>
                  confirm("Replace your program with the starter?") && onDraft(task.starter)
                }
              >
                Start again
              </button>
              <span class="quiet">
                {task.gates && `Use ${task.gates.join(", ")}.`}{" "}
                {task.most_gates !== null && `At most ${counted(task.most_gates, "gate")}.`}
              </span>
            </div>
          </form>
        )}
        {task?.kind === "experiment" && (
          <Experiment
            path={`${path}/run`}
            controls={task.controls}
            suggested={task.backend}
            onResult={judge}
          />
        )}
        <Problem text={error} />
        <div role="status">
          {verdict && !movesLeft && <Judgement verdict={verdict} />}
          {verdict?.passed === false && hasPassed && !movesLeft && (
            <p class="quiet">Your earlier answer passed, and that is the one that you hand in.</p>
          )}
        </div>
        {children}
        {played && task?.kind !== "program" && (
          <details onToggle={(event) => setShowsCircuit(event.currentTarget.open)}>
            <summary>This position's circuit</summary>
            {showsCircuit && (
              <CircuitPanel
                position={played.position}
                stamp={moves.join(" ")}
                subject={{ next: played.next }}
                onLeaveSubject={() => undefined}
                lit={lit}
                onLight={setLit}
              />
            )}
          </details>
        )}
      </section>
      {played && (
        <Example
          played={played}
          onPlay={movesLeft > 0 ? play : undefined}
          lit={lit}
          onLight={setLit}
        />
      )}
    </div>
  );
}
