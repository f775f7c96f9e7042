/** A game: the board on one side, and its moves, measurements and circuits on the other. */

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

import { ask, reason, useAnswer } from "../api";
import { CellTable } from "../board/Cells";
import { type Lit, Table } from "../board/Table";
import { usePreferences } from "../stored";
import type { Action, GameState, PositionRequest, PositionView, Side } from "../types";
import { Check, download, Problem, useTitle } from "../ui/controls";
import { capital, gameTitle } from "../words";
import { Guide, placeIn } from "./Guide";
import { MoveList } from "./MoveList";
import { Panels } from "./Panels";
import { Tally } from "./Pieces";
import { Queue } from "./Queue";
import { remember } from "./recent";
import type { Scenario } from "./scenarios";
import { Invitations, Share } from "./Share";
import { useMotion } from "./useMotion";

interface Props {
  gameKey: string;
  state: GameState;
  scenario?: Scenario;
  act: (action: Action) => void;
  problem?: string;
}

function standing({
  view: { status, ending, turn, pending },
  sides,
  agents,
  job,
}: GameState): string {
  if (status !== "ongoing")
    return `${status === "draw" ? "The game is drawn" : `${capital(status)} wins`}${ending ? `: ${ending}` : ""}`;
  if (pending) return "Measuring";
  if (job) return `${capital(turn)} cannot move`;
  if (agents[turn] !== "human") return `${capital(turn)} is thinking`;
  return sides.length === 1 && sides[0] === turn ? "Your move" : `${capital(turn)} to move`;
}

function lastMove({ told, movers }: PositionView): string {
  return told ? `${capital(movers.at(-1) ?? "")} played ${told.replace(/(@[^@,]+){3,}/, "")}.` : "";
}

export function Game({ gameKey: key, state, scenario, act, problem }: Props): VNode {
  const [preferences, prefer] = usePreferences();
  const [lit, setLit] = useState<Lit>({});
  const [earlier, setEarlier] = useState<number>();
  const [isFlipped, setFlipped] = useState(false);
  const [isSharing, setSharing] = useState(false);
  const [aside, setAside] = useState<{ version: number; hint?: string; error?: string }>();
  const { view: live, sides, version } = state;
  const isEarlier = earlier !== undefined && earlier < live.moves.length;
  const past = useAnswer<PositionView>(
    isEarlier ? "look" : null,
    { position: { key, at: earlier }, for: "view" } satisfies PositionRequest,
    `${live.moves[(earlier ?? 0) - 1]} ${live.status}`,
  );
  const view = past.value && past.value.moves.length < live.moves.length ? past.value : live;
  const position = { key, at: view.moves.length };
  const motion = useMotion(key, view);

  const title = gameTitle(live.game);
  const path = location.hash.slice(2);
  const now = standing(state);
  useTitle(title);
  useEffect(
    () =>
      remember({
        path,
        title: scenario?.title ?? title,
        standing: `${now}, after ${live.moves.length} moves`,
      }),
    [path, scenario, title, now, live.moves.length],
  );

  const go = (at: number) => setEarlier(at >= 0 && at < live.moves.length ? at : undefined);
  // After an undo, later moves must not leave the board behind.
  useEffect(() => void (isEarlier || setEarlier(undefined)), [isEarlier]);
  const at = isEarlier ? earlier : live.moves.length;
  useEffect(() => {
    const step = ({ key, target }: KeyboardEvent) => {
      if ((target as Element).closest("input, select, dialog, .board, .scroll")) return;
      if (key === "ArrowLeft" && at > 0) go(at - 1);
      if (key === "ArrowRight") go(at + 1);
    };
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });

  const play = (move: string) => act({ action: "play", move, at: live.moves.length });
  const fail = (error: unknown) => setAside({ version, error: reason(error) });
  const askHint = () =>
    void ask<string | null>("look", { position, for: "hint" } satisfies PositionRequest).then(
      (hint) => setAside({ version, hint: hint ?? undefined }),
      fail,
    );
  const save = () =>
    void ask(`games/${key}/record`).then(
      (record) => download(`${live.game}.json`, `${JSON.stringify(record, null, 2)}\n`),
      fail,
    );
  const { hint, error } =
    aside?.version === version ? aside : { hint: undefined, error: undefined };
  const [guided, advice] = (scenario && scenario.script[placeIn(scenario, live) ?? -1]) ?? [];
  const own: Side = sides.length === 1 ? (sides[0] ?? "white") : live.player;
  const bottom = isFlipped === (own === "white") ? "black" : "white";
  const isAsked = state.takeback && !sides.includes(state.takeback);
  const { layout } = view.board;
  const failure = !live.pending && state.job?.stage === "stuck" ? state.job.reason : undefined;
  const hasTally = view.fields.bits !== undefined;

  return (
    <main class={isEarlier ? "game past" : "game"}>
      {layout ? (
        <CellTable
          view={view}
          layout={layout}
          position={position}
          onPlay={isEarlier ? undefined : play}
        />
      ) : (
        <Table
          view={view}
          position={position}
          bottom={bottom}
          lit={lit}
          onLight={setLit}
          onPlay={isEarlier ? undefined : play}
          hint={hint ?? (advice && guided)}
          motion={motion}
        />
      )}
      <div class="beside">
        <section class="card standing" aria-label="Game">
          <div class="row">
            <h1>{title}</h1>
            <span class="quiet">
              {(["white", "black"] as const)
                .map(
                  (side) =>
                    `${capital(side)}: ${sides.includes(side) ? "you" : (state.agents[side] ?? "human").replace("human", "a guest")}`,
                )
                .join(" · ")}{" "}
              · on {state.backend}
              {!sides.length && " · watching"}
            </span>
          </div>
          <p class={`now ${live.status}`} role="status">
            <span class={`stone ${live.status === "ongoing" ? live.turn : live.status}`} />{" "}
            <strong>{now}.</strong> {lastMove(live)} {hint && `Try ${hint}.`}
            {state.takeback && ` ${capital(state.takeback)} asks to take a move back.`}
          </p>
          <Problem text={problem ?? error ?? past.error ?? failure} />
          <Invitations state={state} />
          {hasTally ? (
            <Tally view={view} />
          ) : (
            view.board.notes.length > 0 && <p class="quiet notes">{view.board.notes.join(" · ")}</p>
          )}
          {live.moves.length > 0 && (
            <MoveList view={live} at={at} onGo={go} lit={lit} onLight={setLit} />
          )}
          {isEarlier && (
            <p class="row earlier">
              <span class="grow">
                The board is at move {earlier} of {live.moves.length}.
              </span>
              <button type="button" class="primary" onClick={() => setEarlier(undefined)}>
                Back to the game
              </button>
            </p>
          )}
          <div class="row">
            {sides.length > 0 && (
              <>
                <button
                  type="button"
                  class={isAsked ? "primary" : undefined}
                  disabled={!live.moves.length && !live.pending}
                  onClick={() => (setEarlier(undefined), act({ action: "undo" }))}
                >
                  {isAsked ? "Allow undo" : state.apart ? "Ask to undo" : "Undo"}
                </button>
                <button
                  type="button"
                  disabled={isEarlier || !live.gestures.length}
                  onClick={askHint}
                >
                  Hint
                </button>
              </>
            )}
            {!layout && (
              <button type="button" onClick={() => setFlipped(!isFlipped)}>
                Flip
              </button>
            )}
            <button
              type="button"
              disabled={live.secret}
              title={live.secret ? "The record is hidden until the game ends" : undefined}
              onClick={save}
            >
              Save
            </button>
            {!live.secret && live.moves.length > 0 && (
              <a
                class="button"
                href={`api/games/${key}/review`}
                target="_blank"
                rel="noreferrer"
                title="What noise did to this game"
              >
                Review
              </a>
            )}
            <button type="button" onClick={() => setSharing(true)}>
              Share
            </button>
            <a class="button" href={`#/new/${encodeURIComponent(live.game)}`}>
              New
            </a>
            {!layout && (
              <Check
                label="Phases"
                value={preferences.phases}
                onChange={(phases) => prefer({ phases })}
              />
            )}
            {sides.length > 0 && (
              <Check
                label="Confirm moves"
                value={preferences.confirm}
                onChange={(confirm) => prefer({ confirm })}
              />
            )}
          </div>
        </section>
        {scenario && <Guide scenario={scenario} view={live} play={play} />}
        {state.job && live.pending && (state.backend !== "sim" || state.job.stage === "stuck") && (
          <Queue state={state} job={state.job} act={act} />
        )}
        <Panels view={view} position={position} bottom={bottom} lit={lit} onLight={setLit} />
      </div>
      {isSharing && (
        <Share state={state} view={view} path={path} onClose={() => setSharing(false)} />
      )}
    </main>
  );
}
