import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

import { useAnswer } from "../api";
import type { LessonView } from "../types";
import { download, Problem, useTitle } from "../ui/controls";
import { Afresh } from "./Afresh";
import { type Progress, seedOf, useProgress, useStudent } from "./progress";
import { StepView } from "./StepView";

/** What has been typed since the last check, on steps that have not passed. */
function unchecked(
  { steps }: LessonView,
  { drafts, answers, passed }: Progress,
): [number, string][] {
  return steps.flatMap(({ number, task }) => {
    const draft = drafts[number];
    const isNew =
      draft !== answers[number] && !(task?.kind === "program" && draft === task.starter);
    return draft?.trim() && isNew && !passed[number] ? [[number, draft]] : [];
  });
}

interface Props {
  lesson: LessonView;
  path: string;
  onAfresh: () => void;
}

function Steps({ lesson, path, onAfresh }: Props): VNode {
  const [progress, record] = useProgress(lesson.id, lesson.seed);
  const { drafts, answers, passed, isComplete } = progress;
  const [{ name }, setStudent] = useStudent();
  const { steps, title } = lesson;
  const [number, setNumber] = useState(steps.find((step) => !passed[step.number])?.number ?? 1);
  const step = steps[number - 1];
  useTitle(title);
  const mark = (hasPassed: boolean, answer?: string) =>
    record((now) => {
      // Trying something else afterwards costs nothing.
      if (now.passed[number] && !hasPassed) return {};
      const passed = { ...now.passed, [number]: hasPassed };
      return {
        passed,
        answers: answer === undefined ? now.answers : { ...now.answers, [number]: answer },
        isComplete: steps.every((own) => !own.task || passed[own.number]),
      };
    });
  const typed = unchecked(lesson, progress);
  const handIn = () => {
    const file = {
      ...lesson.download,
      student: name,
      answers: { ...answers, ...Object.fromEntries(typed) },
    };
    download(`${lesson.id}${name && `-${name}`}.json`, JSON.stringify(file, null, 2));
  };
  return (
    <main class="lesson">
      <div class="row">
        <h1>{title}</h1>
        <nav class="segments" aria-label="Steps">
          {steps.map((own) => (
            <button
              key={own.number}
              type="button"
              aria-pressed={own.number === number}
              aria-label={`Step ${own.number}${passed[own.number] ? ", done" : ""}`}
              onClick={() => setNumber(own.number)}
            >
              {own.number}
              {passed[own.number] && " ✓"}
            </button>
          ))}
        </nav>
      </div>
      {step && (
        <StepView
          key={number}
          path={`${path}/${number}`}
          step={step}
          draft={drafts[number]}
          hasPassed={!!passed[number]}
          onDraft={(text) => record((now) => ({ drafts: { ...now.drafts, [number]: text } }))}
          onJudged={(answer, hasPassed) => mark(hasPassed, answer)}
        >
          {number < steps.length && (passed[number] || !step.task) && (
            <button
              type="button"
              class="primary"
              onClick={() => (mark(true), setNumber(number + 1))}
            >
              Next step
            </button>
          )}
          {isComplete && (
            <p class="good">
              ✓ You have completed this lesson. <a href="#/lessons">Choose another</a>
            </p>
          )}
        </StepView>
      )}
      <div class="row">
        <label class="field">
          <span>Your name, to hand in</span>
          <input
            value={name}
            onInput={(event) => setStudent({ name: event.currentTarget.value })}
          />
        </label>
        <button type="button" onClick={handIn}>
          Download answers
        </button>
        <Afresh onDone={onAfresh} />
      </div>
      {typed.length > 0 && (
        <p class="quiet">
          The download also has what you have not checked yet, in step{typed.length > 1 && "s"}{" "}
          {typed.map(([number]) => number).join(", ")}.
        </p>
      )}
    </main>
  );
}

export function LessonPage({ id, linkedSeed }: { id: string; linkedSeed?: string }): VNode {
  const [{ seeds }, setStudent] = useStudent();
  const [students, setStudents] = useState(0);
  const seed = linkedSeed === undefined ? seedOf(id) : Number(linkedSeed);
  const path = `lessons/${id}/${seed}`;
  const { value, error, isFresh } = useAnswer<LessonView>(path);
  // The list of lessons must lead back to the variant that a teacher's link gave.
  const isNewLink = linkedSeed !== undefined && seeds[id] !== seed;
  useEffect(() => {
    if (isNewLink) setStudent({ seeds: { ...seeds, [id]: seed } });
  });
  if (value && isFresh)
    return (
      <Steps key={students} lesson={value} path={path} onAfresh={() => setStudents(students + 1)} />
    );
  return (
    <main class="narrow">
      <Problem text={error} />
    </main>
  );
}
