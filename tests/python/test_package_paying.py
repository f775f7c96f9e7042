"""The Python package on paid backends: consent, limits, Ctrl-C, and Qiskit's remote objects."""

import json
import signal
import sys

import pytest

IONQ = "from qiskit_ionq import *; own = IonQProvider().get_backend('ionq_qpu.forte-1')"
OPENING = """
import json, pickle, signal, ketboard
signal.signal(signal.SIGINT, signal.default_int_handler)
def capture(backend, budget=ketboard.Budget()):
    return ketboard.Game("checkers", "c3^b4d4 f6-e5", backend=backend, budget=budget)
"""


def start(account, script):
    account.path = sys.executable
    return account.start("-c", f"{OPENING}NAME = {account.stand_in.backend!r}\n{script}")


def fails(account, script, saying):
    account.finish(start(account, script), code=1)
    assert saying in account.err.partition("ketboard.InputError")[2], account.err


def test_nothing_is_bought_without_a_budget_and_copies_share_its_limits(account_at):
    account = account_at("ibm")
    fails(account, "capture(NAME, None).play('d4xf6')", "`budget=`")
    fails(account, "pickle.loads(pickle.dumps(capture(NAME))).play('d4xf6')", "`budget=`")
    fails(account, "ketboard.compare(capture('sim'), NAME)", "`budget=`")
    assert account.stand_in.jobs == []
    copies = "game = capture(NAME, ketboard.Budget(jobs=2))\nwhile 1: game.copy().play('d4xf6')"
    fails(account, copies, "the budget's `jobs` is 2")
    assert len(account.stand_in.jobs) == 2


@pytest.mark.parametrize(
    ("call", "again"),
    [
        ("game.play('d4xf6')", "game.resume()"),
        ("ketboard.compare(game.circuit(), NAME, shots=50, budget=ketboard.Budget())",) * 2,
    ],
)
def test_ctrl_c_stops_a_wait_and_the_job_is_then_taken_up_and_not_bought_again(
    account_at, call, again
):
    account = account_at("ionq")
    account.stand_in.queue = 10**9
    script = (
        f"game = capture(NAME)\ntry: {call}\nexcept KeyboardInterrupt: print(flush=True); {again}"
    )
    process = start(account, script)
    account.wait_for("status")
    process.send_signal(signal.SIGINT)
    assert process.stdout.readline() == "\n"
    account.stand_in.queue = 0
    account.finish(process)
    assert len(account.stand_in.jobs) == 1


@pytest.mark.parametrize(
    ("provider", "making"),
    [
        ("ionq", IONQ),
        ("ionq", f"{IONQ}; own = BackendSamplerV2(backend=own)"),
        ("ibm", "own = ibm()"),
        ("ibm", "own = Wrapping(SamplerV2(ibm()))"),
        ("ibm", "own = InDict(ibm())"),
        ("ibm", "own = SamplerV2(ibm())"),
    ],
)
def test_a_remote_qiskit_object_is_paid_like_any_provider(account_at, provider, making):
    account = account_at(provider)
    making = f"""
from qiskit_ibm_runtime import QiskitRuntimeService, SamplerV2
from qiskit.primitives import BackendSamplerV2
class Wrapping:
    def __init__(self, inner): self.inner = inner
    def run(self, *pubs, **settings): return self.inner.run(*pubs, **settings)
class InDict:
    def __init__(self, backend): self.held = dict(device=backend)
    def run(self, *pubs, **settings): return SamplerV2(self.held["device"]).run(*pubs, **settings)
def ibm():
    return QiskitRuntimeService(url_resolver=lambda *_: "{account.stand_in.url}/api/v1").backend("ibm_fez")
{making}
game = capture(own, None)
try: game.play("d4xf6")
except ketboard.InputError: game.use(own, ketboard.Budget()); game.resume(); print(json.dumps(game.measurements))
"""
    (measured,) = json.loads(account.finish(start(account, making)))
    assert [measured["job"]] == [job.id for job in account.stand_in.jobs]
    assert measured["origin"] == "unverified" and measured["rejected"] == 0


def test_a_waiting_job_is_cancelled_only_by_its_own_game_and_never_left_unasked(account_at):
    account = account_at("iqm")
    account.stand_in.queue = 10**9
    script = """
game = capture(NAME)
game.save("game.json", always=True)
try: game.play("d4xf6")
except KeyboardInterrupt: pass
game.copy().undo()
try: ketboard.Game.load("game.json").resume()
except ketboard.InputError as error: print(error, flush=True)
input()
game.use("sim")
game.resume()
"""
    process = start(account, script)
    account.wait_for("status")
    process.send_signal(signal.SIGINT)
    assert "name its backend" in process.stdout.readline()
    (job,) = account.stand_in.jobs
    assert not job.cancelled
    account.finish(process, typed="\n")
    assert job.cancelled and account.record()["measurements"][0]["backend"] == "sim"
