"""`experiment`, `tournament`, `compare` and the lessons, and the package's own command."""

import json
import math
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND
from qiskit import QuantumCircuit
from qiskit.circuit.library import XXPlusYYGate

import ketboard
from ketboard import Game, InputError, Lesson


def test_an_experiment_is_the_commands_and_makes_a_table(command):
    report = ketboard.experiment("checkers", 50, level=[0, 3], size=range(5, 7), seed=1)
    sweep = ["-o", "level=0,3", "-o", "size=5,6"]
    assert report == command("experiment", "checkers", *sweep, "--games", 50, "--seed", 1)
    table = report.to_pandas()
    assert table[["level", "size"]].values.tolist() == [[0, 5], [0, 6], [3, 5], [3, 6]]
    assert table.mean_moves.tolist() == [cell["mean_moves"] for cell in report["cells"]]
    assert "<svg" in report._repr_html_() and "body {" not in report._repr_html_()
    report.write("report.json")
    assert json.loads(Path("report.json").read_text()) == pickle.loads(pickle.dumps(report))


def test_a_columns_type_does_not_depend_on_its_values():
    (row,) = ketboard.experiment("hidden-chess", 1, max_moves=2, seed=False).rows
    typed = {
        name: (row[name], type(row[name])) for name in ("hyper", "games", "mean_moves", "draws")
    }
    assert typed == {
        "hyper": (False, bool),
        "games": (1, int),
        "mean_moves": (2, float),
        "draws": (1, float),
    }


def test_going_on_from_a_file_warns_that_a_function_may_have_changed():
    settings = {"size": 4, "save": "run.json", "white": lambda position: position["legal"][0]}
    ketboard.experiment("checkers", 1, **settings)
    with pytest.warns(UserWarning, match="only by its name"):
        ketboard.experiment("checkers", 2, **settings)


def test_functions_play_in_a_tournament_and_one_that_fails_forfeits(capsys):
    def first(position):
        os.write(1, b"thinking\n")
        return position["legal"][0]

    agents = [first, lambda position: 1 / 0, "random"]
    report = ketboard.tournament("checkers", agents, 2, size=5, seed=1)
    table = report.to_pandas().set_index("agent")
    assert set(table.index) == {"python:first", "python:lambda", "random"}
    assert table.losses["python:lambda"] == report["forfeits"] == 4
    said = capsys.readouterr().err
    assert "thinking" in said and "ZeroDivisionError" in said


def test_compare_takes_each_kind_of_subject(command):
    game, same = Game("checkers", "c3^b4d4 f6-e5", level=2), {"shots": 500, "seed": 1}
    report = ketboard.compare(
        game, ["sim", "noisy:ibm_fez"], move="d4xf6", save="kept.json", **same
    )
    words = [
        "checkers",
        "-o",
        "level=2",
        *game.moves,
        "--next",
        "d4xf6",
        "--shots",
        500,
        "--seed",
        1,
    ]
    theirs = command("compare", *words)["backends"]
    assert report.to_pandas().tvd.tolist() == [backend["tvd"] for backend in theirs]
    assert ketboard.compare(Path("kept.json")) == report
    Path("-a program.qasm").write_text(game.qasm())
    for subject, rows in [
        (game.circuit(), 1),
        (game.qasm(2), 1),
        ("-a program.qasm", 1),
        ("fringe", 12),
    ]:
        assert [row["invalid"] for row in ketboard.compare(subject, "sim", **same).rows] == [
            0
        ] * rows


def test_the_judge_passes_the_key_and_says_why_an_answer_fails(command):
    lesson, key = Lesson("circuit", seed=3), command("check", "circuit", "--key", "--seed", 3)
    assert all(lesson.judge(int(step), answer) for step, answer in key["answers"].items())
    step = next(own["number"] for own in lesson.steps if own["task"] and "starter" in own["task"])
    assert lesson.judge(step, lesson.starter(step)).failing
    verdict = lesson.judge(step, lesson.starter(step) + "\nnonesuch;")
    assert not verdict and verdict.marks and "nonesuch" in verdict.message
    assert Lesson("split").judge(3, 0.25) and not Lesson("split").judge(3, 0.5)
    Path("a.json").write_text(json.dumps(key | {"student": "=007"}))
    good, missing = lesson.grade(["a.json", "b.json"]).rows
    assert (good["student"], good["passed"]) == ("=007", len(key["answers"]))
    assert missing["passed"] is None and "b.json" in missing["notes"]


def test_the_judge_takes_a_circuit_that_qiskit_built():
    lesson = Lesson("circuit", seed=0)
    step = next(own["number"] for own in lesson.steps if "Now the split" in own["html"])
    split = QuantumCircuit(3)
    split.tdg(0)
    split.swap(0, 2)
    assert not lesson.judge(step, split)
    split.append(XXPlusYYGate(-math.pi / 2), [1, 2])
    assert lesson.judge(step, split)
    assert "<svg" in lesson.steps[step - 1]._repr_html_()
    assert "T†" in lesson.handout(answers=True) and "T†" not in lesson.handout()


def test_a_circuit_draws_itself_with_its_prepared_state_as_a_box():
    game = Game("split-chess", "b1^a3c3 h7h6 c3^b5e4")
    circuit = game.circuits(mode="compact")[0]
    assert "the state after move 3" in circuit.svg() and "quantikz" in circuit.latex()
    assert circuit.svg(open_state=True) != circuit.svg()
    assert r"\targ" in circuit.latex(open_state=True) and r"\targ" not in circuit.latex()


@pytest.mark.parametrize(
    ("call", "saying"),
    [
        (lambda: ketboard.experiment("--help"), "no game"),
        (lambda: ketboard.experiment("checkers", 0), "`games`"),
        (lambda: ketboard.experiment("checkers", max_moves=0), "`max_moves`"),
        (lambda: ketboard.experiment("checkers", white="mtcs"), "mcts"),
        (lambda: ketboard.experiment("checkers", backend="ibm:ibm_fez"), "only a simulator"),
        (lambda: ketboard.tournament("checkers", ["random"]), "from 2 to"),
        (lambda: ketboard.compare(Game("checkers")), "no square is quantum"),
        (lambda: ketboard.compare("qubit q; nonesuch q;"), "nonesuch"),
        (lambda: Lesson("spilt"), "split"),
        (lambda: Lesson("split").judge(99, "x"), "step 99"),
    ],
)
def test_a_refusal_is_an_exception(call, saying):
    with pytest.raises(InputError, match=saying):
        call()


def test_the_command_plays_and_serves_the_page():
    script = Path(__file__).parents[2] / "tools" / "try_install.py"
    assert "served" in subprocess.check_output([sys.executable, script, COMMAND], text=True)
