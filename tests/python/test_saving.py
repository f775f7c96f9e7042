"""No game or run is lost to another process, a signal or a full disk."""

import json

import pytest
from account import RESUME

PEOPLE = ["play", "checkers", "--black", "human"]


@pytest.fixture
def user(account_at):
    return account_at("iqm")


def read_until(stream, words):
    assert any(words in line for line in iter(stream.readline, "")), f"`{words}` never came"


def type_move(game, move):
    print(move, file=game.stdin, flush=True)
    read_until(game.stdout, f"plays {move}")


def test_a_second_player_of_a_file_waits_and_goes_on_from_the_firsts_last_move(user):
    first = user.start(*PEOPLE, "--save", "game.json")
    type_move(first, "c3-d4")
    (user.folder / "link.json").symlink_to("game.json")
    user.environment["KETBOARD_HOME"] += "-other"
    second = user.start("play", "--file", "link.json")
    read_until(second.stderr, "another process is saving to link.json")
    type_move(first, "h6-g5")
    user.fails(*RESUME, "--max-wait", 0, code=2, saying="another process")
    user.fails(*PEOPLE, "--save", "game.json", "--max-wait", 0, code=2, saying="another process")
    user.text(*PEOPLE, typed="save game.json\n")
    assert "another process" in user.err
    assert user.json("show", "--file", "game.json")["moves"] == ["c3-d4", "h6-g5"]
    first.kill()
    user.finish(second, typed="g3-h4\n")
    assert user.record()["moves"] == ["c3-d4", "h6-g5", "g3-h4"]
    assert sorted(path.name for path in user.folder.iterdir()) == ["game.json", "link.json"]


def test_two_players_of_a_paid_game_record_every_job_that_they_buy(user):
    agents = ["--white", "random", "--black", "random"]
    user.text(
        "play", "checkers", *agents, "--seed", 3, *user.backend, "--save", "game.json", code=2
    )
    both = [user.start(*RESUME, "--yes", "--json", "--max-jobs", 500) for _ in range(2)]
    first, second = (json.loads(user.finish(process)) for process in both)
    assert first["moves"] == second["moves"] == user.record()["moves"]
    recorded = {measured["job"] for measured in user.record()["measurements"]}
    assert recorded == {job.id for job in user.stand_in.jobs}
