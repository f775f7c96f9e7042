/** A text area with line numbers, over a copy of its text in which the faults are marked. */

import type { VNode } from "preact";

import type { Fault } from "../types";

function Line({ text, faults }: { text: string; faults: Fault[] }): VNode {
  const [first] = faults;
  if (!first) return <div>{text || " "}</div>;
  const characters = [...text];
  const start = first.column - 1;
  return (
    <div class="faulty">
      {characters.slice(0, start).join("")}
      <mark>{characters.slice(start, start + first.length).join("") || " "}</mark>
      {characters.slice(start + first.length).join("")}
    </div>
  );
}

export function Editor({
  text,
  faults,
  onChange,
}: {
  text: string;
  faults: Fault[];
  onChange: (text: string) => void;
}): VNode {
  return (
    <div class="editor">
      <pre aria-hidden="true">
        {text.split("\n").map((line, index) => (
          <Line
            key={index}
            text={line}
            faults={faults.filter((fault) => fault.line === index + 1)}
          />
        ))}
      </pre>
      <textarea
        aria-label="Your OpenQASM"
        aria-invalid={faults.length > 0}
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </div>
  );
}
