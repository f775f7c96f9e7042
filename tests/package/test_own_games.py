"""Games of one's own, from Python and through the package's command."""

import json
import pickle
import random
import runpy
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND

import ketboard
from ketboard import Game, InputError

EXAMPLE = Path(__file__).parents[2] / "examples" / "tic_tac_toe.py"
TicTacToe = runpy.run_path(EXAMPLE)["TicTacToe"]


class Shells(ketboard.Rules):
    name = "shells"
    cells = ("hand", "left", "middle", "right")

    def start(self, world):
        self.hidden, self.found = False, None
        world.place("hand")

    def moves(self, world):
        return ["left", "middle", "right"] if self.hidden else ["left-middle", "middle-right"]

    def play(self, world, move):
        if self.hidden:
            self.lift(world, move)
        else:
            world.split("hand", *move.split("-"))
            self.hidden = True

    def lift(self, world, shell):
        self.found = world.measure(shell)[shell] is not None

    def status(self, world):
        return "ongoing" if self.found is None else "black" if self.found else "white"


def fails(*words):
    done = subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_the_example_is_short_and_passes_the_suite_of_every_game():
    assert len(EXAMPLE.read_text().splitlines()) < 100
    checked = ketboard.check_rules(TicTacToe, games=4)
    assert len(checked) == 5 and checked["measurements"] > 20 and checked["positions"] > 100


def test_a_measurement_is_a_turn_with_exact_odds_and_a_circuit(tmp_path):
    game = Game(Shells, "left-middle", backend="noisy:ibm_fez", seed=1)
    assert game.outcomes("left") == {"left@none": 0.5, "left@left": 0.5}
    assert game.outcomes("right") == {"right": 1} and game.turn == "black"
    assert "// 1. left-middle" in game.circuits("left")[0].qasm()
    assert ketboard.compare(game, "sim", witness=True)["backends"][0]["witness"]["entangled"]
    assert game.plan(games=50)["measurements"]["p95"] == 1
    assert game.status == "ongoing" and game.choose("search") in ("left", "middle")
    assert game.play("left") == {"black": "left@left", "white": "left@none"}[game.status]
    assert game.review()["measurements"][0]["moves_run"] == [1]
    game.save(tmp_path / "game.json")
    assert Game.load(tmp_path / "game.json", Shells).moves == pickle.loads(pickle.dumps(game)).moves
    with pytest.raises(InputError, match="not built in; pass its class as `rules`"):
        Game.load(tmp_path / "game.json")
    cell = ketboard.experiment(Shells, 900, seed=1)["cells"][0]
    assert cell["black"] == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("device", ["ibm_fez", "ibm_brisbane", "ionq_forte", "iqm_garnet"])
def test_whole_games_finish_on_each_noisy_device(device):
    measured = []
    for seed in range(4):
        game = Game(TicTacToe, backend=f"noisy:{device}", seed=seed).play_out()
        assert game.status != "ongoing"
        measured += game.measurements
    assert sum(bool(own["moves_run"]) for own in measured) > len(measured) / 2 > 4
    assert sorted(own["expected_bias"] for own in measured)[len(measured) // 2] <= 0.01


def test_search_beats_random_play():
    report = ketboard.tournament(TicTacToe, ["search:depth=2", "random"], games=10, seed=1)
    assert report["ratings"][0]["agent"] == "search:depth=2" and report["ratings"][0]["wins"] >= 7


class Raises(Shells):
    def lift(self, world, shell):
        self.found = 1 / (len(world.measure(shell)) - 1)


class Strays(Shells):
    def lift(self, world, shell):
        world.phase("left", random.random())
        super().lift(world, shell)


class Swallows(Shells):
    def lift(self, world, shell):
        try:
            super().lift(world, shell)
        except BaseException:  # noqa: BLE001 (a careless author's)
            self.found = True


def test_rules_that_raise_or_stray_give_their_traceback_and_the_game_is_kept(tmp_path):
    game = Game(Strays, "left-middle")
    with pytest.raises(InputError, match=r"(?s)in lift\n.*random.random\(\).*not deterministic"):
        game.play("left")
    assert game.moves == ["left-middle"] and "pending" not in game.position

    game = Game(Raises, "left-middle", seed=1)
    with pytest.raises(InputError, match=r"(?s)Traceback.*in lift\n.*ZeroDivisionError") as error:
        game.play("left")
    assert "_rules.py" not in str(error.value) and "pending" in game.position
    game.save(tmp_path / "game.json")
    mended = Game.load(tmp_path / "game.json", Shells, backend="sim")
    mended.resume()
    assert mended.status != "ongoing"
    for call in lambda: ketboard.experiment(Raises, 10), lambda: Game(Raises).plan():
        with pytest.raises(InputError, match="ZeroDivisionError"):
            call()
    assert Game(Swallows, "left-middle left@none").status == "white"


@pytest.mark.parametrize(
    ("method", "code", "cause"),
    [
        ("moves", lambda self, world: [1], "list of strings"),
        ("moves", lambda self, world: [], "no legal move"),
        ("moves", lambda self, world: ["a@b"], "no `@`"),
        ("moves", lambda self, world: world.measure(), "only `start` and `play`"),
        ("status", lambda self, world: None, "`status` must return one of"),
        (
            "start",
            lambda self, world: (world.apply("h", "hand"), world.measure()),
            "may not measure",
        ),
        (
            "start",
            lambda self, world: vars(self).update(hidden=random.random(), found=None),
            "attri",
        ),
        ("name", "checkers", "built-in game"),
    ],
)
def test_a_mistake_in_the_rules_is_named(method, code, cause):
    with pytest.raises(InputError, match=cause):
        Game(type("Wrong", (Shells,), {method: code}))


def test_the_command_takes_a_file_wherever_it_takes_a_name(command):
    players = ["--white", "random", "--black", "random", "--seed", 2]
    backend = ["--backend", "noisy:ibm_fez"]
    game = command("play", EXAMPLE, "a1-b2", *players, *backend, "--save", "game.json")
    assert game["status"] != "ongoing" and game["game"] == "tic-tac-toe"
    assert command("show", EXAMPLE, "--file", "game.json")["pieces"] == game["pieces"]
    reviewed = command("review", "game.json", "--game", EXAMPLE, "--out", "review.html")
    assert len(reviewed["measurements"]) == len(game["measurements"])
    (circuit,) = command("circuit", EXAMPLE, "a1-b2 c3-b2", "--next", "b2")["circuits"]
    assert circuit["odds"] == pytest.approx({"none": 0.25, "b2:X": 0.5, "b2:O": 0.25})
    command("compare", "--backend", "sim", EXAMPLE, "a1-b2", "--save", "study.json")
    assert command("compare", "--load", "study.json")["backends"][0]["invalid"] == 0
    assert command("plan", EXAMPLE, *backend, "--games", 10)["jobs"]["median"] >= 1
    command("experiment", EXAMPLE, "--games", 6, "--save", "run.json")
    assert command("experiment", "--load", "run.json")["cells"][0]["games"] == 6
    assert command("tournament", "--agent", "random", "mcts:2", EXAMPLE, "--games", 2)["ratings"]


def test_a_record_never_runs_the_code_that_it_names(command):
    Path("trap.py").write_text("open('ran', 'w')")
    command("play", EXAMPLE, "a1-b2", "c3", "--black", "human", "--save", "game.json")
    record = json.loads(Path("game.json").read_text())
    Path("trap.json").write_text(json.dumps(record | {"game": "trap.py"}))
    assert "name the file with its rules" in fails("play", "--file", "trap.json")
    assert not Path("ran").exists()
    assert "one subclass of ketboard.Rules" in fails("show", "trap.py")

    Path("other.py").write_text(EXAMPLE.read_text().replace("place(move, mark)", "place(move)"))
    said = fails("play", "other.py", "--file", "game.json")
    assert "move 2: c3 comes out differently" in said and "other rules of the same name" in said
    assert json.loads(Path("game.json").read_text()) == record
    command("experiment", EXAMPLE, "--games", 2, "--save", "run.json")
    assert "set of rules" in fails("experiment", "other.py", "--games", 4, "--save", "run.json")
