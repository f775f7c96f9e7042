"""Each provider's client, when all goes well: games, bit order, dialects and calibration."""

import json

import pytest
from account import CAPTURE, LOPSIDED, LOPSIDED_ANSWER, PLAY
from stand_ins import braket_devices, ibm, ionq
from stand_ins.server import SECRET, Reply

MERGE = ["checkers", "c3^b4d4", "h6-g5", "b4d4^c5"]


def assert_decided_by_its_first_shot(account, measured):
    (job,) = account.json("jobs", "fetch", measured["job"])["jobs"]
    own = next(own for own in job["circuits"] if own["qasm"] == measured["circuit"]["qasm"])
    assert own["outcomes"][measured["bitstring"]] == measured["outcome"]
    assert measured["rejected"] == 0, "a stand-in has no noise"


def test_a_whole_game_plays_with_a_job_for_each_move_that_measures(account):
    players = ["--white", "random", "--black", "random", "--seed", 3]
    game = account.json("play", "checkers", *players, *account.backend, "--yes")
    assert game["status"] != "ongoing" and len(game["measurements"]) > 2
    job_of_move = {measured["move"]: measured["job"] for measured in game["measurements"]}
    assert list(job_of_move.values()) == [job.id for job in account.stand_in.jobs]
    for measured in game["measurements"]:
        assert (measured["backend"], measured["origin"]) == (account.stand_in.backend, "unverified")
        assert_decided_by_its_first_shot(account, measured)
    assert all(10 <= len(job.shots[0]) <= 30 for job in account.stand_in.jobs)
    (saved,) = (account.folder / "home" / "games").iterdir()
    assert account.json("show", "--file", saved)["moves"] == game["moves"]


FORMS = [
    ("ibm", "ibm:ibm_fez", {}),
    ("ibm", "ibm:ibm_fez", {"form": "qiskit"}),
    ("ibm", "ibm:ibm_fez,program=executor", {}),
    ("ibm", "ibm:ibm_brisbane", {}),
    *[("ionq", "ionq:qpu.forte-1", {"forms": [form]}) for form in ionq.FORMS],
    ("ionq", "ionq:qpu.aria-1", {}),
    ("ionq", "ionq:simulator", {}),
    *[("braket", f"braket:{arn}", {}) for arn in braket_devices.NATIVE],
    ("braket", "braket:garnet,verbatim=off", {"has_shots": False}),
    ("iqm", "iqm:garnet", {}),
    ("iqm", "iqm:garnet", {"has_shots": False}),
    ("iqm", "iqm:sirius", {}),
]


@pytest.mark.parametrize(("provider", "backend", "ways"), FORMS, ids=str)
def test_bits_come_back_in_order_in_every_form(account_at, provider, backend, ways):
    account = account_at(provider)
    vars(account.stand_in).update(ways)
    assert account.counts(LOPSIDED, "--shots", 101, backend=backend) == {LOPSIDED_ANSWER: 101}
    # The widest outcome is narrower than the register.
    narrow = "qubit[5] q; bit[5] c; x q[0]; c = measure q;"
    assert account.counts(narrow, "--shots", 100, backend=backend) == {"00001": 100}


@pytest.mark.parametrize("backend", ["ibm:ibm_fez", "ibm:ibm_fez,program=executor"])
@pytest.mark.parametrize("form", [None, "qiskit"])
def test_ibm_reads_wide_registers_and_several_of_them(account_at, backend, form):
    account = account_at("ibm")
    account.stand_in.form = form
    program = """qubit[72] q; bit[70] lambda_; bit[2] b; x q[0]; x q[69]; x q[71];
        lambda_ = measure q[0:69]; b = measure q[70:71];"""
    assert account.counts(program, "--shots", 3, backend=backend) == {"101" + "0" * 68 + "1": 3}


def test_shots_keep_the_order_in_which_they_were_taken(account):
    def spoil_three(rows):
        return [[0] * len(row) for row in rows[:3]] + rows[3:]

    account.stand_in.tamper = spoil_three
    (measured,) = account.json(*PLAY, *account.backend, "--yes")["measurements"]
    assert measured["rejected"] == 3 and "shuffled" not in measured


def test_ibm_gets_the_program_that_circuit_prints(account_at):
    account = account_at("ibm")
    words = ["circuit", *CAPTURE[:3], "--next", "d4xf6", "--device", "ibm:ibm_fez"]
    (shown,) = account.json(*words)["circuits"]
    account.text(*PLAY, *account.backend, "--yes")
    assert account.stand_in.jobs[0].request["params"]["pubs"][0][0] == shown["qasm"]


def test_compare_packs_its_circuits_into_one_job(account):
    words = ["--positions", "graded", "--shots", 300, "--calibrate", "--yes"]
    (report,) = account.json("compare", *words, *account.backend)["backends"]
    assert [job["id"] for job in report["jobs"]] == [job.id for job in account.stand_in.jobs]
    assert len(account.stand_in.jobs) == 1 and len(report["circuits"]) > 10
    assert report["invalid"] == 0 and report["tvd"] < 0.08 and not report["recompiled"]


@pytest.mark.parametrize(
    ("provider", "ways", "jobs"),
    [
        ("braket", {"has_sets": False}, 4),
        ("ionq", {"takes_several": False}, 4),
        ("iqm", {"most_executions": 600}, 2),
        ("iqm", {"most_circuits": 3}, 2),
    ],
)
def test_what_cannot_be_packed_is_split(account_at, provider, ways, jobs):
    account = account_at(provider)
    vars(account.stand_in).update(ways)
    report = account.json("compare", "--fringe", 4, "--shots", 300, *account.backend, "--yes")
    circuits = report["backends"][0]["circuits"]
    assert [len(circuit["counts"]) for circuit in circuits] == [1, 2, 1, 2]
    assert circuits[0]["tvd"] < 1e-9 and circuits[2]["tvd"] < 1e-9
    assert len(account.stand_in.jobs) == jobs


@pytest.mark.parametrize("provider", ["braket", "ionq"])
@pytest.mark.parametrize(
    ("failing", "bought"), [({1}, [4, 1]), ({0, 2, 3}, [4, 1, 2]), ({0, 1, 2, 3}, [4, 4])], ids=str
)
def test_only_the_circuits_that_failed_are_bought_again(account_at, provider, failing, bought):
    account = account_at(provider)
    account.stand_in.failing = failing
    words = ["compare", "--fringe", 4, "--shots", 100, *account.backend, "--yes"]
    account.fails(*words, code=1, saying="the fridge is warm")
    first = account.stand_in.jobs[0].id
    account.text("jobs", "fetch", first)
    (report,) = account.json(*words)["backends"]
    assert [len(job.shots) for job in account.stand_in.jobs] == bought
    circuits = report["circuits"]
    assert [len(circuit["counts"]) for circuit in circuits] == [1, 2, 1, 2]
    assert circuits[0]["tvd"] < 1e-9 and circuits[2]["tvd"] < 1e-9
    assert (first in [job["id"] for job in report["jobs"]]) == (len(failing) < 4)
    account.text("jobs", "fetch", first)
    (total,) = account.json("jobs")["backends"].values()
    assert (total["jobs"], total["shots"]) == (len(bought), 100 * sum(bought))


def test_a_merge_reaches_the_device_with_all_its_two_qubit_gates(account):
    words = ["compare", *MERGE, *account.backend, "--dry-run"]
    (request,) = account.json(*words)["requests"]
    sent = json.dumps(request["body"])
    # One splits the piece, and two merge it so that both exits can be read.
    assert sum(sent.count(name) for name in ("cz $", '"cz"', '"zz"')) == 3
    assert account.stand_in.jobs == [] and account.stand_in.steps("bucket") == []


@pytest.mark.parametrize(
    ("device", "recompiled"), [("Garnet", False), ("Ankaa-3", True), ("Garnet,verbatim=off", True)]
)
def test_a_result_says_if_the_provider_recompiled_it(account_at, device, recompiled):
    account = account_at("braket")
    said = account.text(*PLAY, "--backend", f"braket:{device}", "--yes")
    assert account.record()["measurements"][0].get("recompiled", False) == recompiled
    assert ("recompiled by the provider" in said) == recompiled


def test_decoupling_and_twirling_are_off_unless_asked_for_and_are_recorded(account_at):
    account = account_at("ibm")
    for settings, on in ("", False), (",decoupling=on,twirling=on", True):
        account.text(*PLAY, "--backend", f"ibm:ibm_fez{settings}", "--yes")
        options = account.stand_in.jobs[-1].request["params"]["options"]
        assert (
            options["dynamical_decoupling"]["enable"] == options["twirling"]["enable_gates"] == on
        )
        assert account.record()["measurements"][0]["backend"] == f"ibm:ibm_fez{settings}"
    for name, cause in [
        ("ibm:ibm_fez,twirl=on", "no setting `twirl`"),
        ("ibm:ibm_fez,twirling=1", "off or on"),
        ("ibm:ibm_fez,program=executor,twirling=on", "no switch"),
        ("ibm:ibm_fuzz", "it has: ibm:ibm_fez"),
    ]:
        account.fails(*PLAY, "--backend", name, "--yes", code=2, saying=cause)


def test_play_refuses_ideal_probabilities_before_any_job(account_at):
    account = account_at("ionq")
    account.fails(*PLAY, "--backend", "ionq:simulator", "--yes", code=2, saying="noise=forte-1")
    assert account.stand_in.jobs == []
    account.text(*PLAY, "--backend", "ionq:simulator,noise=forte-1", "--yes")
    assert account.record()["measurements"][0]["origin"] == "simulated"


@pytest.mark.parametrize("backend", ["ibm:mock_fez", "iqm:garnet:mock"])
def test_a_mock_device_decides_no_game_and_passes_the_check_by_taking_the_job(account_at, backend):
    account = account_at(backend.split(":")[0])
    account.fails(*PLAY, "--backend", backend, "--yes", code=2, saying="bits are random")
    assert account.stand_in.jobs == []
    assert "accepted the job" in account.text("devices", backend, "--check-job", "--yes")
    assert "0.00 USD" in account.err
    checked = account.json("devices", backend, "--check-job", "--yes")
    assert (checked["ok"], checked["origin"]) == (True, "mock")
    assert checked["counts"].get("011", 0) < 25
    account.stand_in.fates = ["failed"]
    account.fails("devices", backend, "--check-job", "--yes", code=1, saying="fridge")


def test_counts_are_marked_as_shuffled_and_leaked_shots_decide_nothing(account_at):
    account = account_at("ionq")
    leaked = {"registers": {"output_all": [1, 0]}, "leakage_bits": [0]}
    shots = {"shots": [leaked, {"registers": {"output_all": [0, 1]}, "leakage_bits": []}]}
    account.stand_in.trouble("results", lambda _: Reply(shots))
    (measured,) = account.json(*PLAY, *account.backend, "--yes")["measurements"]
    (circuit,) = account.json("circuit", *CAPTURE[:3], "--device", account.backend[1])["circuits"]
    bit = "0" if "c[0] = measure $0" in circuit["qasm"] else "1"
    assert measured["bitstring"][-1] == bit and measured["spoiled"] == 1
    account.stand_in.forms = ["ionq.result.probabilities.json.v2"]
    assert account.json(*PLAY, *account.backend, "--yes")["measurements"][0]["shuffled"]


def test_what_a_provider_cannot_run_is_refused_before_any_job(account_at):
    for provider in "ionq", "braket", "iqm":
        account = account_at(provider)
        (account.folder / "reset.qasm").write_text(
            "qubit q; bit c; h q; c = measure q; h q; c = measure q;"
        )
        account.fails("run", "reset.qasm", *account.backend, "--yes", code=2, saying="mid-circuit")
        account.fails(
            "compare",
            *MERGE,
            *account.backend,
            "--shots",
            100_001,
            "--yes",
            code=2,
            saying="at most",
        )
        assert account.stand_in.jobs == []


def test_live_calibration_steers_the_compiler_and_the_noise_and_can_be_frozen(account):
    live = account.stand_in.backend
    words = ["circuit", *MERGE, "--device"]
    before = account.json(*words, live)["circuits"][0]["physical_qubits"]
    account.text("devices", live, "--save", "frozen.json")
    account.stand_in.bad_qubits = set(before)
    assert not set(before) & set(account.json(*words, live)["circuits"][0]["physical_qubits"])
    assert account.json(*words, "frozen.json")["circuits"][0]["physical_qubits"] == before
    report = account.json("compare", *MERGE, "--backend", f"noisy:{live},scale=2", "--seed", 1)
    assert 0.005 < report["backends"][0]["invalid"] < 0.3
    assert account.stand_in.jobs == [] and not (account.folder / "home").exists()


def test_ibms_live_calibration_reads_as_its_own_client_reads_it(account_at):
    account = account_at("ibm")
    for name in "ibm_fez", "ibm_brisbane":
        # The built-in profiles were written from the same samples, through Qiskit's `Target`.
        live, built_in = account.json("devices", f"ibm:{name}"), account.json("devices", name)
        assert (live["gates"], live["tick_ns"]) == (built_in["gates"], built_in["tick_ns"])
        for part in "qubits", "couplings":
            for ours, theirs in zip(live[part], built_in[part], strict=True):
                for figure, value in theirs.items():
                    assert ours[figure] == pytest.approx(value, rel=1e-5), (ours, figure)


def test_iqms_figures_are_those_of_the_gate_and_the_implementation_that_run(account_at):
    device = account_at("iqm").json("devices", "iqm:garnet")
    for index, qubit in enumerate(device["qubits"]):
        figures = [qubit[name] for name in ("gate_error", "gate_ns", "misread_0", "misread_1")]
        assert figures == pytest.approx([0.001, 20, 0.01 + index / 1000, 0.02 + index / 1000])
    for coupling in device["couplings"]:
        fidelity = 0.99 * 0.97 if coupling["qubits"] == [1, 2] else 0.99
        assert coupling["error"] == pytest.approx(1 - fidelity)


def test_iqms_limit_on_shots_is_kept_before_consent(account_at):
    account = account_at("iqm")
    words = ["compare", *MERGE, *account.backend, "--shots", 20_001]
    account.fails(*words, code=2, saying="at most 20000 shots")


def test_missing_calibration_is_only_a_warning(account):
    account.stand_in.calibrated = False
    account.text(*PLAY, *account.backend, "--yes")
    assert "warning: no calibration" in account.err and len(account.record()["moves"]) == 3


def test_devices_are_listed_and_checked(account):
    provider = account.stand_in.backend.split(":")[0]
    listed = [device["backend"] for device in account.json("devices", provider)["devices"]]
    assert account.stand_in.backend in listed and len(listed) == len(set(listed)) >= 3
    checked = account.json("devices", "--check")["providers"]
    assert [each["provider"] for each in checked if each["ok"]] == [provider]
    assert account.stand_in.jobs == []
    assert "works: 100% of" in account.text("devices", account.backend[1], "--check-job", "--yes")
    account.stand_in.tamper = lambda rows: [[1 - bit for bit in row] for row in rows]
    account.fails("devices", account.backend[1], "--check-job", "--yes", code=1, saying="failed")


def test_least_busy_picks_an_online_device_and_the_record_names_it(account_at):
    account = account_at("ibm")
    account.text(*PLAY, "--backend", "ibm:least-busy", "--yes")
    assert account.record()["measurements"][0]["backend"] == "ibm:ibm_brisbane"


@pytest.mark.parametrize(
    ("saved", "crn"),
    [
        ({}, ibm.FREE),
        ({"instance": "auto"}, ibm.FREE),
        ({"instance": "work"}, ibm.PAID),
        ({"instance": ibm.PAID}, ibm.PAID),
        ({"region": "eu-de"}, ibm.PAID),
        ({"plans_preference": ["Pay-As-You-Go"]}, ibm.PAID),
    ],
)
def test_a_saved_ibm_account_works_and_its_instance_is_looked_up(account_at, saved, crn):
    account = account_at("ibm")
    del account.environment["QISKIT_IBM_TOKEN"], account.environment["QISKIT_IBM_INSTANCE"]
    mine = {"channel": "ibm_quantum_platform", "token": SECRET, "url": "https://cloud.ibm.com"}
    accounts = {
        "default-ibm-quantum": {
            "channel": "ibm_quantum",
            "token": "old",
            "is_default_account": True,
        },
        "default-ibm-cloud": {"channel": "ibm_cloud", "token": "other"},
        "default-ibm-quantum-platform": mine | saved,
    }
    (account.folder / ".qiskit").mkdir()
    (account.folder / ".qiskit" / "qiskit-ibm.json").write_text(json.dumps(accounts), "utf-8-sig")
    account.text(*PLAY, *account.backend, "--yes")
    assert account.stand_in.jobs[0].instance == crn and ibm.INSTANCES[crn][1] in account.err


def test_braket_uses_an_aws_profile_the_devices_region_and_a_bucket_there(account_at):
    account = account_at("braket")
    names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
    lines = [f"{name.lower()} = {account.environment.pop(name)}" for name in names]
    (account.folder / ".aws").mkdir()
    (account.folder / ".aws" / "credentials").write_text("\n".join(["[lab]", *lines]))
    account.environment["AWS_PROFILE"] = "lab"
    for device in "Garnet", "Garnet", "Forte-1", "SV1":
        account.text(*PLAY, "--backend", f"braket:{device}", "--yes")
        assert "warning" not in account.err
    account.environment["KETBOARD_BRAKET_BUCKET"] = "s3://amazon-braket-mine/my results"
    account.text(*PLAY, *account.backend, "--yes")
    buckets = [job.request["outputS3Bucket"].split("-", 2)[2] for job in account.stand_in.jobs]
    regions = ["eu-north-1", "eu-north-1", "us-east-1", "us-west-2"]
    assert buckets == [f"{region}-123456789012" for region in regions] + ["mine"]
    assert account.stand_in.jobs[2].request["shots"] == 100, "Forte's least"
