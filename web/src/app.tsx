/** The frame of every page, and which one the address names. */

import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

import { MenuContext, useAnswer } from "./api";
import { Sandbox } from "./composer/Sandbox";
import { Door } from "./game/Door";
import { NewGame } from "./game/NewGame";
import { Home } from "./Home";
import { Course } from "./lessons/Course";
import { LessonPage } from "./lessons/LessonPage";
import { usePreferences } from "./stored";
import type { Menu, Setup } from "./types";
import { Problem } from "./ui/controls";

/** A link to a position has `moves`, and `o.NAME` for each option. A tab stands for a space inside a move. */
function linked(game: string, query: URLSearchParams): Setup | undefined {
  const options = [...query].flatMap(([name, value]) =>
    name.startsWith("o.") ? [[name.slice(2), value] as const] : [],
  );
  return query.size
    ? {
        game,
        options: Object.fromEntries(options),
        moves: query
          .get("moves")
          ?.split(" ")
          .filter(Boolean)
          .map((move) => move.replaceAll("\t", " ")),
      }
    : undefined;
}

/** Where closing the new-game dialog returns to. */
let behind = "#/";

function Page({ hash, menu }: { hash: string; menu: Menu }): VNode {
  const [, page, name = "", search] = /^#\/(\w*)\/?([^?/\\]*)\??(.*)/.exec(hash) ?? [];
  if (page !== "new") behind = hash || "#/";
  const query = new URLSearchParams(search);
  if (page === "game")
    return <Door key={name} gameKey={name} scenario={query.get("scenario") ?? ""} />;
  if (page === "composer") return <Sandbox />;
  if (page === "lessons") {
    const seed = /^\d{1,15}$/.exec(query.get("seed") ?? "")?.[0];
    return name ? <LessonPage key={hash} id={name} linkedSeed={seed} /> : <Course />;
  }
  const about = menu.games.find((game) => page === "new" && encodeURIComponent(game.name) === name);
  return (
    <>
      <Home />
      {about && (
        <NewGame
          key={hash}
          about={about}
          linked={linked(about.name, query)}
          onClose={() => location.replace(behind)}
        />
      )}
    </>
  );
}

function App(): VNode {
  const [hash, setHash] = useState(location.hash);
  const [{ theme }, prefer] = usePreferences();
  const menu = useAnswer<Menu>("menu");
  useEffect(() => {
    const follow = () => (
      setHash(location.hash),
      location.hash.startsWith("#/new") || scrollTo(0, 0)
    );
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => void (document.documentElement.dataset.theme = theme), [theme]);
  const next = ({ auto: "light", light: "dark", dark: "auto" } as const)[theme];
  return (
    <>
      <header class="top">
        <a class="brand" href="#/" aria-label="ketboard">
          <img src="icon.svg" alt="" /> <span class="roomy">ketboard</span>
        </a>
        <nav>
          <a href="#/">Play</a>
          <a href="#/lessons">Lessons</a>
          <a href="#/composer">Composer</a>
        </nav>
        <button type="button" class="plain" onClick={() => prefer({ theme: next })}>
          <span class="unseen">Theme: {theme}</span>
          <span aria-hidden="true">
            ◐ <span class="roomy">{theme}</span>
          </span>
        </button>
      </header>
      <Problem text={menu.error} />
      {menu.value && (
        <MenuContext.Provider value={menu.value}>
          <Page hash={hash} menu={menu.value} />
        </MenuContext.Provider>
      )}
    </>
  );
}

render(<App />, document.body);
