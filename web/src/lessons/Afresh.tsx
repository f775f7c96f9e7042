import type { VNode } from "preact";

import { startAfresh, useStudent } from "./progress";

/** For a browser that students share. */
export function Afresh({ onDone }: { onDone?: () => void }): VNode {
  const [{ name }] = useStudent();
  const ask = () => {
    const whose = name ? `${name}'s` : "all the";
    if (!confirm(`Delete ${whose} answers and marks from this browser, in every lesson?`)) return;
    startAfresh();
    onDone?.();
  };
  return (
    <button type="button" onClick={ask}>
      Start afresh as another student
    </button>
  );
}
