/** One step of a lesson: its text, its board or circuit, and its task. */

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

import { ask, reason, useAnswer } from "../api";
import { type Lit, Table } from "../board/Table";
import { CircuitPanel } from "../circuit/CircuitPanel";
import { usePreferences } from "../stored";
import type {
  MovePreview,
  PositionRequest,
  PositionView,
  Setup,
  StepView as Step,
  Verdict,
} from "../types";
import { Check, download, Problem } from "../ui/controls";
import { Bars } from "../ui/figures";
import { counted } from "../words";
import { Editor } from "./Editor";
import { Experiment } from "./Experiment";
import { Judgement } from "./Judgement";
import { Program } from "./Program";

interface Props {
  path: string;
  step: Step;
  draft?: string;
  onDraft: (text: string) => void;
  onJudged: (answer: string, passed: boolean) => void;
  /** What goes under the task. */
  children: ComponentChildren;
}

/** A step's board. After a move it shows where that leads, unless the move would measure. */
function Example({
  setup,
  onPlay,
  lit,
  onLight,
}: {
  setup: Setup;
  onPlay?: (move: string) => void;
  lit: Lit;
  onLight: (lit: Lit) => void;
}): VNode | null {
  const [played, setPlayed] = useState<string>();
  const { value: view } = useAnswer<PositionView>("look", {
    position: setup,
    for: "view",
  } satisfies PositionRequest);
  const after = useAnswer<MovePreview>(
    played ? "look" : null,
    played && ({ position: setup, for: "preview", move: played } satisfies PositionRequest),
  );
  const [{ phases }, prefer] = usePreferences();
  if (!view) return null;
  const asked = after.isFresh ? after.value?.questions[0] : undefined;
  const shown =
    played && after.isFresh && after.value?.board
      ? { ...view, board: after.value.board, moves: [...view.moves, played], fields: {} }
      : view;
  const play = (move: string) => (setPlayed(move), onPlay?.(move));
  return (
    <div class="example">
      <Table
        view={shown}
        position={setup}
        bottom={view.player}
        lit={lit}
        onLight={onLight}
        onPlay={onPlay && !played ? play : undefined}
      />
      {played && asked && (
        <>
          <p>
            {played} measures: {asked.question}
          </p>
          <Bars
            bars={asked.outcomes.map(({ name, chance, meaning }) => ({
              name,
              chance,
              note: meaning,
            }))}
          />
        </>
      )}
      <Check label="Phases" value={phases} onChange={(phases) => prefer({ phases })} />
      {played && (
        <button type="button" onClick={() => setPlayed(undefined)}>
          Take back {played}
        </button>
      )}
    </div>
  );
}

export function StepView({
  path,
  step: { html, position, qasm, task },
  draft,
  onDraft,
  onJudged,
  children,
}: Props): VNode {
  const [judged, setJudged] = useState<{ answer: string; verdict: Verdict }>();
  const [error, setError] = useState<string>();
  const [lit, setLit] = useState<Lit>({});
  const [showsCircuit, setShowsCircuit] = useState(false);
  const judge = (answer: string) => {
    const hear = (verdict: Verdict) => (
      setJudged({ answer, verdict }),
      setError(undefined),
      onJudged(answer, verdict.passed)
    );
    ask<Verdict>(`${path}/judge`, answer).then(hear, (error) => setError(reason(error)));
  };
  const text = draft ?? (task?.kind === "program" ? task.starter : "");
  const submit = (event: Event) => (event.preventDefault(), judge(text));
  const check = <button class="primary">Check</button>;
  return (
    <div class={`step ${position ? "with-board" : ""}`}>
      <section class="card" aria-label="Task">
        {/* The server made this from Markdown, and turned any HTML in that into text. */}
        <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />
        {qasm && <Program qasm={qasm} />}
        {task?.kind === "move" && <p class="quiet">Make the move on the board.</p>}
        {task?.kind === "number" && (
          <form class="row" onSubmit={submit}>
            <label class="field">
              <span>Your answer</span>
              <input
                required
                value={text}
                placeholder="0.2, 1/5 or 20%"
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
              {task.options.map((option, index) => (
                <label key={index} class="option">
                  <input
                    type="radio"
                    name="choice"
                    required
                    checked={text === `${index}`}
                    onChange={() => onDraft(`${index}`)}
                  />
                  {option}
                </label>
              ))}
            </fieldset>
            {check}
          </form>
        )}
        {task?.kind === "program" && (
          <form onSubmit={submit}>
            <Editor
              text={text}
              faults={judged?.answer === text ? judged.verdict.marks : []}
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
        <div role="status">{judged && <Judgement verdict={judged.verdict} />}</div>
        {children}
        {task?.kind === "program" &&
          judged &&
          (judged.verdict.passed || judged.verdict.failing) && <Program qasm={judged.answer} />}
        {position && task?.kind !== "program" && (
          <details onToggle={(event) => setShowsCircuit(event.currentTarget.open)}>
            <summary>This position's circuit</summary>
            {showsCircuit && (
              <CircuitPanel
                position={position}
                stamp=""
                subject={{}}
                onLeaveSubject={() => undefined}
                lit={lit}
                onLight={setLit}
              />
            )}
          </details>
        )}
      </section>
      {position && (
        <Example
          setup={position}
          onPlay={task?.kind === "move" ? judge : undefined}
          lit={lit}
          onLight={setLit}
        />
      )}
    </div>
  );
}
