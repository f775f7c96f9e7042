/** A game: the board on one side, and its moves, measurements and circuits on the other. */

import type { VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

import { ask, MenuContext, useAnswer, useProblem } from "../api";
import { CellTable } from "../board/Cells";
import { type Lit, Table } from "../board/Table";
import { usePreferences } from "../stored";
import type { Action, GameState, PositionRequest, PositionView, Side } from "../types";
import { Check, download, once, Problem, useTitle } from "../ui/controls";
import { capital, counted, gameTitle, other, playerName } from "../words";
import { Endings, OpenOffer } from "./Controls";
import { Guide, placeIn } from "./Guide";
import { HowToPlay } from "./HowToPlay";
import { brief, MoveList } from "./MoveList";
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

/** What the move with this number did, in words and then as it is written. */
function Story({ view, number }: { view: PositionView; number: number }): VNode | null {
  const text = view.moves[number - 1];
  if (!text) return null;
  return (
    <>
      {view.stories[number - 1] || `${capital(view.movers[number - 1] ?? "")} played`}{" "}
      <code class="quiet">{brief(text)}</code>
    </>
  );
}

export function Game({ gameKey: key, state, scenario, act, problem }: Props): VNode {
  const [preferences, prefer] = usePreferences();
  const [lit, setLit] = useState<Lit>({});
  const [earlier, setEarlier] = useState<number>();
  const [isFlipped, setFlipped] = useState(false);
  const [isSharing, setSharing] = useState(false);
  const [advised, setAdvised] = useState<{ version: number; hint?: string }>();
  const { view: live, sides, version, revision } = state;
  const [error, fail] = useProblem(version);
  const isEarlier = earlier !== undefined && earlier < live.moves.length;
  const past = useAnswer<PositionView>(
    isEarlier ? "look" : null,
    { position: { key, at: earlier }, for: "view" } satisfies PositionRequest,
    `${revision} ${live.status}`,
  );
  const view = past.value && past.value.moves.length < live.moves.length ? past.value : live;
  const position = { key, at: view.moves.length };
  const motion = useMotion(key, view);

  const title = gameTitle(live.game);
  const path = location.hash.slice(2);
  const now = standing(state);
  useTitle(title);
  const about = useContext(MenuContext).games.find(({ name }) => name === live.game);
  const nameOf = (side: Side) =>
    sides.includes(side) ? "you" : playerName(state.agents[side], about);
  const [only] = sides.length === 1 ? sides : [];
  const company = only
    ? `as ${capital(only)} against ${nameOf(other(only))}`
    : sides.length
      ? "at one screen"
      : "watched";
  useEffect(
    () =>
      remember({
        path,
        title: scenario?.title ?? title,
        standing: `${now}, after ${counted(live.moves.length, "move")}`,
        company,
      }),
    [path, scenario, title, now, company, live.moves.length],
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
  const undo = () => {
    setEarlier(undefined);
    // The guide plays Black, so its reply is taken back with the move before it.
    act({ action: "undo", revision, side: scenario && "white" });
  };
  const askHint = () =>
    void ask<string | null>("look", { position, for: "hint" } satisfies PositionRequest).then(
      (hint) => setAdvised({ version, hint: hint ?? undefined }),
      fail,
    );
  const save = () =>
    void ask(`games/${key}/record`).then(
      (record) => download(`${live.game}.json`, `${JSON.stringify(record, null, 2)}\n`),
      fail,
    );
  const hint = advised?.version === version ? advised.hint : undefined;
  const [guided, advice] = (scenario && scenario.script[placeIn(scenario, live) ?? -1]) ?? [];
  const own: Side = only ?? live.player;
  const bottom = isFlipped === (own === "white") ? "black" : "white";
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
          hasDials={scenario?.phases}
        />
      )}
      <div class="beside">
        <section class="card standing" aria-label="Game">
          <div class="row">
            <h1>{title}</h1>
            <span class="quiet">
              White: {nameOf("white")} · Black: {nameOf("black")} · on {state.backend}
              {!sides.length && " · watching"}
            </span>
          </div>
          <p class={`now ${live.status}`} role="status">
            <span class={`stone ${live.status === "ongoing" ? live.turn : live.status}`} />{" "}
            <strong>{now}.</strong> <Story view={live} number={live.moves.length} />{" "}
            {hint && `Try ${hint}.`}
          </p>
          <OpenOffer state={state} act={act} />
          <Problem text={problem ?? error ?? past.error ?? failure} />
          <Invitations state={state} />
          {hasTally ? (
            <Tally view={view} own={only} />
          ) : (
            view.board.notes.length > 0 && <p class="quiet notes">{view.board.notes.join(" · ")}</p>
          )}
          {live.moves.length > 0 && (
            <MoveList view={live} at={at} onGo={go} lit={lit} onLight={setLit} />
          )}
          {isEarlier && (
            <p class="row notice" role="status">
              <span class="grow">
                The board is at move {earlier} of {live.moves.length}.{" "}
                <Story view={live} number={earlier} />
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
                  disabled={!state.can_undo || !!state.offer}
                  onClick={once(undo)}
                >
                  {state.apart ? "Ask to undo" : "Undo"}
                </button>
                <button
                  type="button"
                  disabled={isEarlier || !live.gestures.length}
                  onClick={askHint}
                >
                  Hint
                </button>
                <Endings state={state} act={act} />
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
            {about && <HowToPlay about={about} />}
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
        {scenario && <Guide scenario={scenario} view={live} revision={revision} play={play} />}
        {state.job && live.pending && (state.backend !== "sim" || state.job.stage === "stuck") && (
          <Queue state={state} job={state.job} act={act} />
        )}
        <Panels
          view={view}
          position={position}
          bottom={bottom}
          revision={revision}
          lit={lit}
          onLight={setLit}
        />
      </div>
      {isSharing && (
        <Share state={state} view={view} path={path} onClose={() => setSharing(false)} />
      )}
    </main>
  );
}
