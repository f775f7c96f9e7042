import type { VNode } from "preact";

import type { KetTerm, Verdict } from "../types";

function spelt(ket: KetTerm[]): string {
  const term = ({ bits, text }: KetTerm) =>
    `${text === "1" ? "" : /.[-+−]/.test(text) ? `(${text})` : text}|${bits}⟩`;
  return ket.map(term).join(" + ");
}

export function Judgement({
  verdict: { passed, message, remark_html, marks, failing },
}: {
  verdict: Verdict;
}): VNode {
  return (
    <div class={`verdict ${passed ? "right" : "wrong"}`}>
      <p>
        <strong>
          {passed ? "✓" : "✗"} {failing ? message.split(" On |")[0] : message}
        </strong>
      </p>
      {marks
        .filter((fault) => !message.includes(fault.message))
        .map(({ line, message }, index) => (
          <p key={index}>
            Line {line}: {message}
          </p>
        ))}
      {failing && (
        <dl>
          <dt>On |{failing.wires.toReversed().join(" ")}⟩ =</dt>
          <dd>{spelt(failing.input)}</dd>
          <dt>it should give</dt>
          <dd>{spelt(failing.expected)}</dd>
          <dt>but it gives</dt>
          <dd>{spelt(failing.obtained)}</dd>
        </dl>
      )}
      {/* The server escaped all of this but its maths. */}
      {remark_html && <p dangerouslySetInnerHTML={{ __html: remark_html }} />}
    </div>
  );
}
