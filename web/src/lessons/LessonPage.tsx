import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { useAnswer } from "../api";
import { useStored } from "../stored";
import { download, Problem, useTitle } from "../ui/controls";
import { useProgress } from "./progress";
import { StepView } from "./StepView";
import type { LessonView } from "../types";

function Steps({ lesson, path, seed }: { lesson: LessonView; path: string; seed: number }): VNode {
  const [{ drafts, answers, passed, isComplete }, record] = useProgress(lesson.id, seed);
  const [{ name }, setStudent] = useStored("student", { name: "" });
  const { steps, title } = lesson;
  const [number, setNumber] = useState(steps.find((step) => !passed[step.number])?.number ?? 1);
  const step = steps[number - 1];
  useTitle(title);
  const mark = (hasPassed: boolean, change: object = {}) => {
    const now = { ...passed, [number]: hasPassed };
    record({
      ...change,
      passed: now,
      isComplete: steps.every((own) => !own.task || now[own.number]),
    });
  };
  const handIn = () =>
    download(
      `${lesson.id}${name && `-${name}`}.json`,
      JSON.stringify({ ...lesson.download, student: name, answers }, null, 2),
    );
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
          onDraft={(text) => record({ drafts: { ...drafts, [number]: text } })}
          onJudged={(answer, hasPassed) =>
            mark(hasPassed, { answers: { ...answers, [number]: answer } })
          }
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
      </div>
    </main>
  );
}

export function LessonPage({ id, seed }: { id: string; seed: number }): VNode {
  const path = `lessons/${id}/${seed}`;
  const { value, error } = useAnswer<LessonView>(path);
  if (value) return <Steps lesson={value} path={path} seed={seed} />;
  return (
    <main class="narrow">
      <Problem text={error} />
    </main>
  );
}
