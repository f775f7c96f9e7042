import type { VNode } from "preact";

import { useAnswer } from "../api";
import { Problem, useTitle } from "../ui/controls";
import { counted } from "../words";
import { Afresh } from "./Afresh";
import { seedOf, useProgress, useStudent } from "./progress";
import type { Listing } from "../types";

function Tile({
  lesson: { id, title, summary, steps },
  place,
}: {
  lesson: Listing;
  place: number;
}): VNode {
  const [{ isComplete, passed }] = useProgress(id, seedOf(encodeURIComponent(id)));
  const done = Object.values(passed).filter(Boolean).length;
  return (
    <a class="card tile" href={`#/lessons/${encodeURIComponent(id)}`}>
      <strong>
        {place}. {title}
      </strong>
      <span>{summary}</span>
      <span class={isComplete ? "good" : "quiet"}>
        {isComplete ? "✓ Complete" : `${counted(steps, "step")}${done ? `, ${done} done` : ""}`}
      </span>
    </a>
  );
}

export function Course(): VNode {
  const { value, error } = useAnswer<Listing[]>("lessons");
  const [{ name }] = useStudent();
  useTitle("Lessons");
  return (
    <main class="home">
      <h1>Lessons</h1>
      <p class="lead">
        From one square to a Bell test. The simulator checks each answer as you go.
      </p>
      <Problem text={error} />
      <div class="tiles">
        {value?.map((lesson, index) => (
          <Tile key={lesson.id} lesson={lesson} place={index + 1} />
        ))}
      </div>
      <p class="row">
        <span class="quiet">
          {name ? `These are ${name}'s marks.` : "Marks are kept in this browser."}
        </span>
        <Afresh />
      </p>
    </main>
  );
}
