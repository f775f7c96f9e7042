"""From an account to a figure: `plan`, `play --verify`, `review` and `compare --witness`."""

import json
import re
import shutil
import signal

import mthree
import numpy as np
import pytest
from account import RESUME

EVIDENCE = ["--verify", "--shots", 1000]
MERGE = ["checkers", "c3^b4d4", "h6-g5", "b4d4^c5"]
GAME = [*MERGE, "--white", "random", "--black", "random", "--seed", 4]
PLAY_MERGE = ["play", *MERGE, "--black", "human", "--save", "game.json", "--yes", *EVIDENCE]


def dephased(qasm):
    """Measures each qubit of each barrier, into a bit that is measured into again at the end."""
    return re.sub(
        r"barrier ([^;]+);",
        lambda found: "".join(f"c[0] = measure {qubit};" for qubit in found[1].split(",")),
        qasm,
    )


def test_a_game_is_planned_played_and_reviewed_from_its_record_alone(account_at):
    account = account_at("ibm")
    stand_in = account.stand_in
    stand_in.simulator = "noisy:ibm_fez,scale=2"
    plan = account.json("plan", *GAME, *account.backend, *EVIDENCE)
    assert not stand_in.jobs and plan["cost"]["median"] is None
    assert (plan["allowance"], plan["within_limits"], plan["within_allowance"]) == (555, 1, 1)

    account.text("play", *GAME, *account.backend, *EVIDENCE, "--yes", "--save", "game.json")
    assert re.search(r"whole game +about \d+ jobs, \d+ shots, \d+ s; 95%", account.err)
    assert len(stand_in.jobs) <= plan["jobs"]["p95"]
    bought = sum(len(rows) for job in stand_in.jobs for rows in job.shots)
    assert plan["shots"]["p5"] <= bought <= plan["shots"]["p95"]

    shutil.rmtree(account.folder / "home")
    asked = len(stand_in.requests)
    review = account.json("review", "game.json")
    assert len(stand_in.requests) == asked and review["origins"] == ["unverified"]
    assert review["merges"] and review["lacks"] == []
    assert {own["shots"] for own in review["measurements"] + review["merges"]} == {1000}
    assert all(abs(own["measured"] - own["exact"]) < 0.12 for own in review["merges"])
    assert review["merge_test"]["interferes"]
    low, high = review["changed_by_counts"]["interval"]
    assert 0 < review["changed"] < 0.05 and low < 2 * review["changed"] < high

    sent = len(stand_in.jobs)
    again = account.json("review", "game.json", *account.backend, "sim", "--shots", 200, "--yes")
    assert len(stand_in.jobs) == sent + 1 and again["measurements"] == review["measurements"]
    for backend in again["backends"]:
        assert [own["shots"] for own in backend["merges"]] == [200] * len(review["merges"])


@pytest.mark.parametrize("is_dephased", [False, True])
def test_a_device_that_dephases_at_barriers_fails_the_merge_test_and_the_witness(
    account_at, is_dephased
):
    account = account_at("ibm")
    if is_dephased:
        account.stand_in.rewrite = dephased
    account.text(*PLAY_MERGE, *account.backend)
    review = account.json("review", "game.json")
    assert review["merge_test"]["interferes"] != is_dephased
    assert review["merges"][0]["measured"] == pytest.approx(0.5 if is_dephased else 1, abs=0.06)
    compared = account.json("compare", *MERGE[:2], "--witness", *account.backend, "--yes")
    witness = compared["backends"][0]["witness"]
    assert witness["entangled"] != is_dephased and (witness["chsh"] > 2) != is_dephased
    assert witness["fidelity"] == pytest.approx(0.5 if is_dephased else 1, abs=0.03)


def test_every_provider_takes_a_merge_a_witness_and_folded_gates(account):
    account.text(*PLAY_MERGE[:-1], 100, *account.backend, "--max-cost", 1000)
    assert account.json("review", "game.json")["merges"][0]["measured"] == 1
    extras = ["--witness", "--mitigate", "zne", "--shots", 200, "--max-cost", 1000, "--yes"]
    backend = account.json("compare", *MERGE[:2], *account.backend, *extras)["backends"][0]
    assert backend["witness"]["fidelity"] > 0.99
    assert backend["circuits"][0]["mitigated"]["zne"]["invalid"] == 0


def test_the_last_job_of_merges_is_bought_once_however_the_game_goes_on(account_at):
    account = account_at("ibm")
    account.stand_in.queue = 10**6
    process = account.start(*PLAY_MERGE, *account.backend)
    process.stdin.close()
    account.wait_for("status")
    process.send_signal(signal.SIGKILL)
    process.wait()
    account.stand_in.queue = 1
    account.text(*RESUME, "d6xb4", "--yes")
    evidence = account.record()["evidence"]
    assert len(account.stand_in.jobs) == len(evidence["merges"]) == 1 and "waiting" not in evidence


def test_the_plan_and_the_quote_say_when_the_limits_would_stop_a_game(account_at):
    account = account_at("braket")
    plan = account.json("plan", "checkers", *account.backend, "--max-jobs", 7, "--max-cost", 9999)
    assert 0.2 < plan["within_limits"] < 0.8 and "--max-jobs" in plan["warnings"][0]
    assert plan["cost"]["p95"] > plan["cost"]["median"] > 0.3 * plan["jobs"]["median"]
    game = ["play", *GAME, *account.backend, "--max-jobs", 3]
    account.fails(*game, code=2, saying="the limits would stop")
    assert not account.stand_in.jobs


def test_readout_mitigation_agrees_with_mthree(ketboard):
    position = ["checkers", "c3^b4d4", "b6-a5", "g3-h4", "a5xc3"]
    flags = ["--backend", "noisy:iqm_garnet,scale=4", "--mitigate", "readout", "--seed", 1]
    report = ketboard.json("compare", *position, *flags, "--shots", 50_000, "--save", "s.json")
    circuit = report["backends"][0]["circuits"][0]
    misread = json.loads((ketboard.folder / "s.json").read_text())["runs"][0]["trials"][0][
        "misread"
    ]
    mitigator = mthree.M3Mitigation()
    matrices = [[[1 - up, down], [up, 1 - down]] for up, down in misread]
    mitigator.cals_from_matrices([np.array(own, dtype=np.float32) for own in matrices])
    theirs = mitigator.apply_correction(circuit["counts"], list(range(len(misread))))
    ours = circuit["mitigated"]["readout"]
    assert len(circuit["counts"]) == 8 and ours["invalid"] < circuit["invalid"] - 0.05
    for bits, outcome in circuit["outcomes"].items():
        assert ours[outcome] == pytest.approx(theirs[bits], abs=1e-4)
