/** Links to a game and to its position. */

import type { VNode } from "preact";

import type { GameState, PositionView } from "../types";
import { CopyButton, Dialog } from "../ui/controls";
import { capital } from "../words";

export function Link({ label, path }: { label: string; path: string }): VNode {
  const address = new URL(`#/${path}`, location.href).href;
  return (
    <div class="row">
      <label class="field grow">
        <span>{label}</span>
        <input readOnly value={address} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <CopyButton text={address} label="Copy" />
    </div>
  );
}

export function Invitations({ state }: { state: GameState }): VNode {
  return (
    <>
      {state.invitations.map(({ side, key }) => (
        <Link
          key={key}
          label={`Invitation for ${capital(side)}; it works once`}
          path={`game/${key}`}
        />
      ))}
    </>
  );
}

export function Share({
  state,
  view,
  path,
  onClose,
}: {
  state: GameState;
  view: PositionView;
  path: string;
  onClose: () => void;
}): VNode {
  const options = Object.entries(view.options).map(([name, value]) => [`o.${name}`, value]);
  const moves = view.moves.map((move) => move.replaceAll(" ", "\t")).join(" ");
  const query = new URLSearchParams([...options, ["moves", moves]]);
  return (
    <Dialog title="Share" onClose={onClose}>
      <Invitations state={state} />
      <Link label="Watch only, as for a projector" path={`game/${state.watch}`} />
      {view.secret ? (
        <p class="quiet">
          A link to the position would hold the hidden moves, so there is none until the game ends.
        </p>
      ) : (
        <Link
          label="This position, to play on from"
          path={`new/${encodeURIComponent(view.game)}?${query}`}
        />
      )}
      {state.sides.length > 0 && <Link label="Your own seat; keep it to yourself" path={path} />}
    </Dialog>
  );
}
