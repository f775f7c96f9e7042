import copy
import doctest
import pickle
import threading
from collections import Counter
from pathlib import Path
from xml.dom import minidom

import pytest

import ketboard
from ketboard import Game, InputError

GAMES = ["checkers", "split-chess", "paired-chess", "eigen-chess", "cloud-chess", "hidden-chess"]
BEFORE_CAPTURE = "c3^b4d4 f6-e5"


def test_the_modules_own_example():
    assert doctest.testmod(ketboard) == (0, 3)


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_as_the_commands_json_has_it(name, command):
    game = Game(name, seed=1).play_out(max_moves=30)
    game.save("game.json")
    shown = command("show", "--file", "game.json")
    assert game.position == shown == Game.load("game.json").position
    fields = game.squares, game.legal, game.status, game.turn, game.moves
    assert fields == tuple(
        shown[field] for field in ("squares", "legal", "status", "turn", "moves")
    )
    theirs = command("circuit", "--file", "game.json")["circuits"]
    ours = [(own.qasm(), own.odds, own.outcomes) for own in game.circuits()]
    assert ours == [(own["qasm"], own["odds"], own["outcomes"]) for own in theirs]
    assert minidom.parseString(game._repr_svg_()).documentElement.tagName == "svg"
    assert minidom.parseString(game.circuit()._repr_svg_()).documentElement.tagName == "svg"
    assert game.status != "ongoing" or str(game).endswith(f"{game.turn.title()} to move.")


def test_a_seed_plays_the_commands_game(command):
    played = command("play", "checkers", "--white", "mcts:20", "--black", "random", "--seed", 5)
    game = Game("checkers", seed=5).play_out("mcts:20", "random")
    assert (game.moves, game.measurements) == (played["moves"], played["measurements"])
    assert game.status != "ongoing" and game.choose() is None and game.legal == []


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own))]
)
def test_a_copy_goes_on_alike_and_apart_even_after_an_undo(name, twin):
    game = Game(name, seed=2, mode="compact").play_out(max_moves=12)
    game.undo()
    game.note = ["mine"]
    other, before = twin(game), game.moves
    other.play_out(max_moves=20)
    assert game.moves == before != other.moves and other.note == ["mine"]
    assert game.play_out(max_moves=20).measurements == other.measurements
    assert game.position == other.position


def test_outcomes_have_exact_odds_and_play_keeps_to_them():
    game = Game("checkers", BEFORE_CAPTURE)
    assert game.outcomes("d4xf6") == pytest.approx({"d4xf6@b4": 0.5, "d4xf6@d4": 0.5})
    (readout,) = game.circuits("d4xf6")
    assert {pickle.loads(pickle.dumps(readout))} == {readout}
    seen = Counter(game.copy(seed=seed).play("d4xf6") for seed in range(400))
    assert 160 < seen["d4xf6@b4"] < 240 and len(game.moves) == 2


def test_a_game_without_a_seed_can_be_repeated():
    game = Game("checkers").play_out()
    assert Game("checkers", seed=game.seed).play_out().moves == game.moves


def test_options_are_keywords_of_any_plain_type():
    game = Game("hidden-chess", hyper=True, cap=None, options={"seed": 7}, seed=1)
    assert game.position["options"].items() >= {"hyper": "true", "seed": "7"}.items()


def test_always_saves_after_every_move_but_not_a_copys():
    game = Game("checkers")
    game.save("game.json", always=True)
    game.use("noisy:ibm_fez")
    game.play("c3-d4")
    game.copy().play("f6-e5")
    assert Game.load(Path("game.json")).moves == ["c3-d4"]


def test_a_function_is_an_agent_that_sees_only_its_sides_view():
    seen = []

    def first(position):
        seen.append(position)
        return position["legal"][0]

    game = Game("hidden-chess", seed=1).play_out(first, "random", max_moves=8)
    assert game.moves[1] not in seen[-1]["moves"] and {"seed", "seconds"} < set(seen[-1])
    with pytest.raises(InputError, match="not among the legal"):
        Game("checkers", BEFORE_CAPTURE).choose(lambda _: "d4xf6@d4")


def test_stockfish_can_be_asked():
    game = Game("cloud-chess", fen="6k1/8/8/8/8/8/3q4/3QK3 w - - 0 1")
    assert game.choose("stockfish:5") in ("d1d2", "e1d2")


@pytest.mark.parametrize(
    ("call", "error", "saying"),
    [
        (lambda: Game("chekers"), InputError, "checkers"),
        (lambda: Game("checkers", levle=1), InputError, "level"),
        (lambda: Game("checkers", size=10**30), InputError, "from 4 to 16"),
        (lambda: Game("checkers", seed=-1), InputError, "`seed`"),
        (lambda: Game("checkers", seed=1.5), InputError, "`seed`"),
        (lambda: Game("checkers", mode="fast"), InputError, "faithful"),
        (lambda: Game("checkers", backend="ibn:fez"), InputError, "no backend"),
        (lambda: Game("checkers", backend=3), TypeError, "Qiskit backend"),
        (lambda: Game("checkers", budget=5), TypeError, "Budget"),
        (lambda: Game("checkers", backend="qiskit:object:x"), InputError, "given in Python"),
        (lambda: ketboard.Budget(cost=float("nan")), InputError, "`cost`"),
        (lambda: Game("checkers").play("c3-c4"), InputError, "c3-c4"),
        (lambda: Game("checkers").play("\0\n\u202e"), InputError, "cannot play"),
        (lambda: Game("checkers").play(None), TypeError, "str"),
        (lambda: Game("checkers").undo(), InputError, "no move"),
        (lambda: Game("checkers").choose("cmd:false"), ketboard.BackendError, "exited"),
        (lambda: Game("checkers").choose("human"), InputError, "human"),
        (lambda: Game("checkers").choose("python:x"), InputError, "only Python"),
        (lambda: Game("checkers").circuits("c3-d4"), InputError, "no measurement"),
        (lambda: Game("checkers").qasm(4), InputError, "2 or 3"),
        (lambda: Game("checkers").qasm(device="fez"), InputError, "ibm_fez"),
        (lambda: Game.load("nonesuch.json"), InputError, "nonesuch.json"),
        (lambda: Game("checkers").save("no/folder.json"), (InputError, OSError), "folder.json"),
    ],
)
def test_bad_input_raises_an_error_that_names_the_cause(call, error, saying):
    with pytest.raises(error, match=saying):
        call()


def test_threads_can_share_a_game():
    game = Game("checkers", seed=1)
    player = threading.Thread(target=game.play_out, args=("mcts:50", "mcts:50"))
    player.start()
    lengths = []
    while player.is_alive():
        lengths.append(len(game.moves))
    assert lengths == sorted(lengths) and len(set(lengths)) > 5 and game.status != "ongoing"
