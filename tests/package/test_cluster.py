"""Runs on a real Dask scheduler, whose workers are processes."""

import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import ketboard

SWEEP = {"level": [0, 3], "size": [5, 8], "seed": 1}


@pytest.fixture(scope="module")
def cluster():
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(2, processes=True, **settings) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def test_an_experiment_by_address_equals_one_machines(cluster):
    shared = ketboard.experiment("checkers", 101, client=cluster.scheduler_address, **SWEEP)
    alone = ketboard.experiment("checkers", 101, **SWEEP)
    assert shared == alone and shared._repr_html_() == alone._repr_html_()


def test_a_tournament_with_a_function_and_noise_equals_one_machines(client):
    agents = [lambda position: position["legal"][-1], "random", "mcts:10"]
    settings = {"size": 6, "seed": 1, "backend": "noisy:ibm_fez"}
    shared = ketboard.tournament("checkers", agents, 7, client=client, **settings)
    assert shared == ketboard.tournament("checkers", agents, 7, **settings)
    assert shared["forfeits"] == 0 and shared["pairs"][0]["games"] == 8


def test_a_worker_that_is_killed_midway_changes_nothing(client, tmp_path):
    # Moves wait at a gate, so the worker is sure to die in the middle of a part.
    def gated(position, gate=tmp_path / "gate"):
        (gate.parent / f"playing {os.getppid()}").touch()
        while not gate.exists():
            time.sleep(0.01)
        return position["legal"][0]

    settings = {"white": gated, "size": 6, "seed": 1, "move_time": "10m"}
    workers = set(client.run(os.getpid).values())
    with ThreadPoolExecutor() as pool:
        run = pool.submit(ketboard.experiment, "checkers", 12, client=client, **settings)
        while not (playing := list(tmp_path.glob("playing *"))):
            assert not run.done(), run.result()
            time.sleep(0.01)
        victim = int(playing[0].name.split()[1])
        assert victim in workers
        os.kill(victim, signal.SIGKILL)
        (tmp_path / "gate").touch()
        assert run.result() == ketboard.experiment("checkers", 12, **settings)
    assert run.result()["cells"][0]["forfeits"] == 0


def test_a_saved_run_goes_on_from_its_file_and_another_runs_is_left_alone(client):
    ketboard.experiment("checkers", 5, save="run.json", **SWEEP)
    run = json.loads(Path("run.json").read_text())
    with pytest.raises(ketboard.InputError, match="run.json: it holds a run with another seed"):
        ketboard.experiment("checkers", 7, save="run.json", client=client, **SWEEP | {"seed": 2})
    assert json.loads(Path("run.json").read_text()) == run
    for _ in range(2):
        more = ketboard.experiment(
            "checkers", 9, save="run.json", client=client, **SWEEP | {"seed": None}
        )
        assert more == ketboard.experiment("checkers", 9, **SWEEP)
    assert json.loads(Path("run.json").read_text())["accounts"][0]["done"] == [
        {"start": 0, "end": 9}
    ]


def test_a_workers_refusal_reaches_the_caller(client):
    with pytest.raises(ketboard.InputError, match="no option `levle`"):
        ketboard.experiment("checkers", 2, levle=1, client=client)


def test_ctrl_c_frees_the_workers(client):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ketboard.experiment("checkers", 10**11, client=client)
    signal.signal(signal.SIGINT, before)
    assert client.submit(abs, -1).result(timeout=60) == 1
