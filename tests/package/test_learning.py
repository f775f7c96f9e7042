import copy
import itertools
import re

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import ketboard
from ketboard import Game, InputError, checkers_v0
from ketboard.learning import Batch, actions, observe

WAYS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
PAIRS = list(itertools.combinations(WAYS, 2))


@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize("size", range(4, 17))
@pytest.mark.parametrize("level", range(4))
def test_pettingzoos_own_tests_pass(level, size):
    api_test(checkers_v0.env(level=level, size=size), num_cycles=100)
    seed_test(lambda: checkers_v0.env(level=level, size=size), num_cycles=100)


def test_it_renders():
    render_test(checkers_v0.env)


def place(square, size, side):
    rank, file = int(square[1:]) - 1, ord(square[0]) - ord("a")
    return (rank, file) if side == "white" else (size - 1 - rank, size - 1 - file)


def as_documented(move, size, side):
    """A move's action, from its text and the manual alone."""
    places = np.array([place(square, size, side) for square in re.findall(r"[a-p]\d+", move)])
    is_merge = re.fullmatch(r"(\w\d+){2}\^.*", move)
    centre, ends = (places[2], places[:2]) if is_merge else (places[0], places[1:])
    ways = tuple(sorted(tuple(np.sign(end - centre)) for end in ends))
    kind = WAYS.index(ways[0]) if len(ways) == 1 else PAIRS.index(ways) + (10 if is_merge else 4)
    return (centre[0] * size + centre[1]) * 16 + kind


def terms_from(planes, size, side):
    """Every cluster's amplitudes, from the planes and the manual alone."""
    names = {
        place(f"{chr(97 + file)}{rank + 1}", size, side): f"{chr(97 + file)}{rank + 1}"
        for rank in range(size)
        for file in range(size)
    }
    parts = {name: planes[at] for at, name in names.items() if planes[at][4]}
    terms = {}
    for name, own in parts.items():
        missed, hit = complex(*own[5:7]), complex(*own[7:9])
        others = {
            other: its for other, its in parts.items() if its[9] == own[9] and its[10] != own[10]
        }
        terms[frozenset([name])] = hit if own[10] else 0 if others else missed
        terms |= {
            frozenset([name, other]): missed * complex(*its[5:7]) for other, its in others.items()
        }
    return {squares: amplitude for squares, amplitude in terms.items() if abs(amplitude) > 1e-4}


@pytest.mark.parametrize(
    ("size", "rules"), [(5, "standard"), (8, "standard"), (8, "paper"), (11, "cheqqers")]
)
def test_the_arrays_hold_the_whole_position_as_the_manual_says(size, rules):
    kinds = set()
    for seed in range(8):
        game = Game("checkers", size=size, rows=2, rules=rules, seed=seed)
        while game.status == "ongoing":
            shown, side, (planes, mask) = game.position, game.turn, observe(game).values()
            assert actions(game) == {as_documented(move, size, side): move for move in game.legal}
            assert np.flatnonzero(mask).tolist() == sorted(actions(game))
            expected = np.zeros((size, size, 4))
            for square, letter in shown["pieces"].items():
                plane = 2 * (letter.lower() != side[0]) + letter.isupper()
                expected[*place(square, size, side), plane] = shown["squares"].get(square, 0)
            assert np.allclose(planes[..., :4], expected, atol=1e-6)
            terms = {
                frozenset(term["squares"]): complex(term["re"], term["im"])
                for cluster in shown["clusters"]
                for term in cluster["terms"]
            }
            terms = {squares: own for squares, own in terms.items() if abs(own) > 1e-4}
            assert terms_from(planes, size, side) == pytest.approx(terms, abs=1e-5)
            other = observe(game, "white" if side == "black" else "black")
            assert not other["action_mask"].any()
            assert (other["observation"][::-1, ::-1, :2] == planes[..., 2:4]).all()
            kinds |= {action % 16 // 5 for action in actions(game)} | {
                len(own) + 4 for own in terms
            }
            game.play(game.choose("random"))
    assert kinds >= {0, 1, 2, 5, 6}


def test_the_winner_is_rewarded_and_an_illegal_action_loses():
    env = checkers_v0.env(fen="W:Wc3:Bd4")
    for action, rewards in (as_documented("c3xe5", 8, "white"), [1, -1]), (0, [-1, 0]):
        env.reset(seed=1)
        env.step(action)
        assert list(env.rewards.values()) == rewards and all(env.terminations.values())


def test_resets_without_a_seed_give_other_games_that_the_first_seed_repeats():
    def outcomes(env):
        env.reset(seed=3)
        for _ in range(20):
            env.step(as_documented("d4xf6", 8, "white"))
            yield env.infos["player_0"]["move"]
            env.reset()

    env = checkers_v0.env(moves="c3^b4d4 f6-e5", backend="noisy:ibm_fez")
    assert list(outcomes(env)) == list(outcomes(env)) and len(set(outcomes(env))) == 2


def test_a_batch_follows_the_game_and_begins_again_at_its_end():
    batch, games, ended = (
        Batch(5, level=0, size=6, seed=1),
        [Game("checkers", level=0, size=6) for _ in range(5)],
        0,
    )
    start = batch.reset()
    for _ in range(200):
        chosen = batch.sample()
        step = batch.step(chosen)
        for number, game in enumerate(games):
            mover = game.turn
            game.play(actions(game)[chosen[number]])
            assert (step.done[number], step.reward[number]) == (
                game.status != "ongoing",
                game.status == mover,
            )
            if step.done[number]:
                games[number], ended = Game("checkers", level=0, size=6), ended + 1
            assert (step.observation[number] == observe(games[number])["observation"]).all()
            assert (step.action_mask[number] == observe(games[number])["action_mask"]).all()
            assert step.turn[number] == (games[number].turn == "black")
    assert ended > 10 and (start.observation == batch.reset().observation).all()


def test_a_batchs_quantum_games_last_as_long_as_an_experiments():
    batch, lengths = Batch(2000, size=5, seed=1), np.zeros(2000)
    for moves in itertools.count(1):
        lengths[batch.step(batch.sample()).done & (lengths == 0)] = moves
        if lengths.all():
            break
    (cell,) = ketboard.experiment("checkers", 20_000, size=5, seed=1)["cells"]
    assert abs(lengths.mean() - cell["mean_moves"]) < 4 * cell["stdev_moves"] / 2000**0.5


def test_luck_repeats_only_with_a_seed():
    def drawn(batch, seed=None):
        batch.reset(seed)
        return batch.sample().tolist()

    batch, env = Batch(30, seed=1), checkers_v0.raw_env()
    assert drawn(batch) != drawn(batch) and drawn(batch, 2) == drawn(Batch(30), 2)
    twins = [copy.deepcopy(env) for _ in range(2)]
    assert len({twin.reset() or twin.game.seed for twin in twins}) == 2


def test_a_bad_step_changes_nothing():
    batch = Batch(2, seed=1)
    good = batch.sample()
    for bad in [good[0], 0], [good[0]], [-1, -1], [0.5, 1], [good], [2**63, 1]:
        with pytest.raises(InputError):
            batch.step(bad)
    assert batch.step(good).turn.tolist() == [1, 1]
    for call in (
        lambda: Batch(0),
        lambda: Batch(1, backend="sim"),
        lambda: Batch(10**12),
        lambda: observe(Game("split-chess")),
    ):
        with pytest.raises(InputError):
            call()
