"""The backends `qiskit:NAME`, in the Python package's command, against real Aer."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from account import LOPSIDED, LOPSIDED_ANSWER, PLAY, RESUME
from stand_ins.server import DROPPED
from test_official_clients import TANGLE

COMMAND = str(Path(sys.executable).with_name("ketboard"))
IONQ = "qiskit:qiskit_ionq.IonQProvider/ionq_qpu.forte-1"
FORGETFUL = "qiskit:forgetful.ForgetfulProvider/"


@pytest.fixture
def account(account_at):
    account = account_at("ionq")
    account.path = COMMAND
    return account


def test_without_the_feature_the_error_says_how_to_get_it(ketboard):
    command = [ketboard.path, "play", "checkers", "--backend", "qiskit:aer"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 2 and "--features qiskit" in ran.stderr


def test_a_whole_game_plays_on_aer_and_repeats_with_its_seed(account):
    words = ["play", "checkers", "--white", "random", "--black", "random", "--seed", 3]
    words += ["--backend", "qiskit:aer"]
    game = account.json(*words, "--mode", "literal")
    assert game["status"] != "ongoing" and len(game["measurements"]) > 2
    assert all(each["rejected"] == 0 and each["recompiled"] for each in game["measurements"])
    assert account.json(*words, "--mode", "literal") == game
    assert not (account.folder / "home").exists()


def test_bits_registers_and_conditions_come_through(account):
    assert account.counts(LOPSIDED, "--shots", 9, backend="qiskit:basic") == {LOPSIDED_ANSWER: 9}
    branching = """qubit[3] q; bit a; bit[2] b; x q[0]; a = measure q[0];
        if (a) { x q[2]; } b = measure q[1:2];"""
    assert account.counts(branching, "--shots", 9, backend="qiskit:aer") == {"101": 9}


def test_aer_gives_the_exact_odds_of_every_kind_of_gate(account):
    more = """gpi(0.3) q[0]; gpi2(1.2) q[1]; r(0.4, 2) q[2]; ecr q[2], q[0]; iswap q[0], q[1];
        negctrl @ ctrl @ ry(1) q[2], q[0], q[1]; ctrl @ rzz(0.8) q[1], q[0], q[2]; h q; c = measure q;"""
    (account.folder / "all.qasm").write_text(TANGLE.replace("c = measure q;", more))
    for subject in ["--qasm", "all.qasm"], ["--positions", "graded", "--mode", "literal"]:
        words = ["compare", *subject, "--backend", "qiskit:aer", "--shots", 20_000, "--seed", 1]
        (report,) = account.json(*words)["backends"]
        assert report["invalid"] == 0 and report["tvd"] < 0.015 and report["origin"] == "simulated"


def test_a_fence_survives_qiskits_transpiler_so_a_merge_is_noisy(account):
    def invalid(barrier):
        pairs = f"cx q[0], q[1]; {barrier} " * 40
        program = f"qubit[2] q; bit[2] c; x q[0]; {pairs} c = measure q;"
        counts = account.counts(program, "--shots", 2000, "--seed", 1, backend="qiskit:fake_manila")
        return 1 - counts["01"] / 2000

    assert invalid("barrier q;") > invalid("") + 0.05


def test_a_wrong_name_or_a_missing_package_is_explained(account):
    for name, saying in [
        ("nonesuch", "name aer"),
        ("fake_nonesuch", "no fake backend"),
        ("qiskit_nonesuch.SomeProvider/x", "qiskit-nonesuch"),
        ("os.getcwd/x", "names no provider"),
    ]:
        account.fails(*PLAY, "--backend", f"qiskit:{name}", "--yes", code=2, saying=saying)


def test_a_remote_provider_needs_consent_keeps_the_limits_and_resumes(account):
    stand_in = account.stand_in
    account.fails(*PLAY, "--backend", IONQ, code=2, saying="--yes")
    assert "cannot fetch" not in account.err
    account.fails(*PLAY, "--backend", IONQ, "--yes", "--max-shots", 5, code=2, saying="--max-shots")
    stand_in.trouble("status", lambda _: account.processes[-1].kill() or DROPPED)
    account.text(*PLAY, "--backend", IONQ, "--yes", code=None)
    (measured,) = account.json(*RESUME, "--backend", IONQ)["measurements"]
    assert [measured["job"]] == [job.id for job in stand_in.jobs] and measured["rejected"] == 0
    assert account.counts(LOPSIDED, "--shots", 9, backend=IONQ) == {LOPSIDED_ANSWER: 9}


@pytest.fixture
def at_ibm(account_at):
    account = account_at("ibm")
    account.path = COMMAND
    url = account.stand_in.url
    # IBM's client has no variable for its API's address, so this provider gives it one.
    (account.folder / "local.py").write_text(f"""
from qiskit_ibm_runtime import QiskitRuntimeService
def LocalService():
    return QiskitRuntimeService(url_resolver=lambda *_: "{url}/api/v1")
""")
    account.environment["PYTHONPATH"] = str(account.folder)
    return account


def test_an_ibm_device_is_reached_through_its_own_client(at_ibm):
    account = at_ibm
    backend = ["--backend", "qiskit:local.LocalService/ibm_fez"]
    account.stand_in.trouble("submit", lambda go: (go(), account.processes[-1].kill(), DROPPED)[2])
    account.text(*PLAY, *backend, "--yes", "--max-seconds", 9, code=None)
    (measured,) = account.json(*RESUME, *backend)["measurements"]
    (job,) = account.stand_in.jobs
    assert (measured["job"], measured["rejected"], job.request["cost"]) == (job.id, 0, 9)


def test_ibms_own_client_is_held_to_the_devices_delay_and_instructions(at_ibm):
    run = ["run", "program.qasm", "--backend", "qiskit:local.LocalService/ibm_miami"]
    program = at_ibm.folder / "program.qasm"
    program.write_text("qubit q; bit c; x q; delay[1ms] q; c = measure q;")
    at_ibm.fails(*run, "--shots", 20_000, code=2, saying="about 103 s")
    program.write_text("qubit q; bit c; h q; barrier q; reset q; x q; c = measure q;")
    at_ibm.fails(*run, code=2, saying="reset")
    assert "--yes" not in at_ibm.err and at_ibm.stand_in.jobs == []


def test_ibms_mock_device_decides_no_game_through_its_own_client_either(at_ibm):
    backend = ["--backend", "qiskit:local.LocalService/mock_fez"]
    at_ibm.fails(*PLAY, *backend, "--yes", code=2, saying="bits are random")
    assert at_ibm.stand_in.jobs == []


@pytest.fixture
def forgetful(account):
    shutil.copy(Path(__file__).parent / "stand_ins" / "forgetful.py", account.folder)
    account.environment["PYTHONPATH"] = str(account.folder)
    return account


def circuits_sent(account):
    return [int(line) for line in (account.folder / "sent.txt").read_text().split()]


def assert_is_a_fringe(report):
    circuits = report["backends"][0]["circuits"]
    assert [len(circuit["counts"]) for circuit in circuits] == [1, 2, 1, 2]
    assert circuits[0]["tvd"] < 1e-9 and circuits[2]["tvd"] < 1e-9


@pytest.mark.parametrize("name", ["plain", "nameless", "listed"])
def test_a_provider_that_cannot_fetch_a_job_gives_its_results(forgetful, name):
    words = ["compare", "--fringe", 4, "--shots", 100, "--backend", FORGETFUL + name, "--yes"]
    assert_is_a_fringe(forgetful.json(*words))
    assert circuits_sent(forgetful) == [4]


def test_jobs_with_no_id_are_told_apart(forgetful):
    players = ["--white", "random", "--black", "random", "--seed", 3]
    game = forgetful.json(
        "play", "checkers", *players, "--backend", FORGETFUL + "nameless", "--yes"
    )
    assert len({each["job"] for each in game["measurements"]}) == len(circuits_sent(forgetful)) > 2


def test_a_job_that_cannot_outlive_the_process_is_announced_and_not_bought_again(forgetful):
    backend = ["--backend", FORGETFUL + "stuck"]
    forgetful.fails(*PLAY, *backend, code=2, saying="if this process ends")
    assert not (forgetful.folder / "sent.txt").exists()
    forgetful.text(*PLAY, *backend, "--yes", "--max-wait", "1s", code=None)
    forgetful.fails(*RESUME, *backend, "--yes", code=1, saying="only the process that sent it")
    assert "jobs forget" in forgetful.err and circuits_sent(forgetful) == [1]


def test_only_the_circuit_that_failed_at_a_qiskit_provider_is_bought_again(forgetful):
    words = ["compare", "--fringe", 4, "--shots", 100, "--backend", FORGETFUL + "flaky", "--yes"]
    forgetful.fails(*words, code=1, saying="the fridge is warm")
    assert_is_a_fringe(forgetful.json(*words))
    assert circuits_sent(forgetful) == [4, 1]
