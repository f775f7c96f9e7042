"""What is particular to the devices on Braket."""

import json
import re

import pytest
from stand_ins.server import Reply


@pytest.fixture
def account(account_at):
    return account_at("braket")


def test_a_fidelity_of_zero_is_no_figure(account):
    qubits = account.json("devices", "braket:Cepheus-1-108Q")["qubits"]
    errors = [qubit["gate_error"] for qubit in qubits[1:]]
    assert errors == pytest.approx([0.002] + [0.001] * 18 + [0.5])


def test_a_pair_with_a_fidelity_of_zero_is_as_bad_as_the_worst_and_not_broken(account):
    def blank_one(proceed):
        reply = proceed().body
        described = json.loads(reply["deviceCapabilities"])
        pairs = described["standardized"]["twoQubitProperties"]
        pairs["1-2"]["twoQubitGateFidelity"][0]["fidelity"] = 0
        pairs["2-3"]["twoQubitGateFidelity"][0]["fidelity"] = 0.9
        return Reply(reply | {"deviceCapabilities": json.dumps(described)})

    account.stand_in.trouble("calibration", blank_one)
    first = account.json("devices", account.backend[1])["couplings"][0]
    assert (first["qubits"], first["error"]) == ([1, 2], pytest.approx(0.1))


def test_each_way_of_misreading_has_its_own_chance(account):
    qubit = account.json("devices", "braket:Garnet")["qubits"][10]
    figures = [qubit[name] for name in ("misread_0", "readout_error", "misread_1")]
    assert figures == pytest.approx([0.01, 0.02, 0.03])


def test_aqt_gets_its_rotations_within_its_ranges(account):
    # About one axis, by -1, 4 and π - 3 radians: a flip in all.
    turns = "r(-1, -2) q; barrier q; r(4, -2) q; barrier q; r(pi - 3, 4 * pi - 2) q;"
    program = f"qubit q; bit c; {turns} c = measure q;"
    assert account.counts(program, "--shots", 200, backend="braket:Ibex-Q1") == {"1": 200}


def test_ionq_gets_no_gap_among_its_qubits_though_braket_allows_one(account):
    program = "bit c; gpi(0) $3; c = measure $3;"
    assert account.counts(program, "--shots", 100, backend="braket:Forte-1") == {"1": 100}
    source = json.loads(account.stand_in.jobs[0].request["action"])["source"]
    assert re.findall(r"measure \$(\d)", source) == ["0", "1", "2", "3"]
