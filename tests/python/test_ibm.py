"""What is particular to IBM. `ibm_miami` rests for 4 ms between shots, and has no reset or `if`."""

import pytest
from account import PLAY
from stand_ins.server import DROPPED

FLIP = "qubit q; bit c; x q; c = measure q;"
MIAMI = ["--backend", "ibm:ibm_miami"]


@pytest.fixture
def account(account_at):
    return account_at("ibm")


def refuses(account, program, *words, saying):
    """Without `--yes`, so a refusal that came after the question would not be seen."""
    (account.folder / "program.qasm").write_text(program)
    account.fails("run", "program.qasm", *words, code=2, saying=saying)
    assert account.stand_in.steps("submit") == []


def test_a_slow_device_gets_the_time_that_it_needs(account):
    assert account.counts(FLIP, "--shots", 20_000, backend=MIAMI[1]) == {"1": 20_000}
    # 2 s, and 20,000 times 4 ms and a few microseconds.
    assert "about 83 s" in account.err


def test_a_long_circuit_gets_the_time_that_it_needs(account):
    waiting = "qubit q; bit c; x q; delay[10ms] q; c = measure q;"
    assert account.counts(waiting, "--shots", 10_000) == {"1": 10_000}
    assert "about 105 s" in account.err


def test_a_job_that_would_be_stopped_is_not_sent(account):
    refuses(account, FLIP, *MIAMI, "--shots", 20_000, "--max-seconds", 82.5, saying="needs 83")
    endless = "qubit q; bit c; x q; delay[1s] q; c = measure q;"
    words = ["--shots", 20_000, "--max-seconds", 99_999]
    refuses(account, endless, *MIAMI, *words, saying="stops every job at 10800 s")


def test_each_part_of_a_split_job_gets_the_time_that_it_needs(account):
    words = ["compare", "--fringe", 76, "--shots", 10, *MIAMI, "--max-seconds", 9, "--yes"]
    assert len(account.json(*words)["backends"][0]["circuits"]) == 76
    sent = [(len(job.shots), job.request["cost"]) for job in account.stand_in.jobs]
    assert sent == [(75, 6), (1, 3)]


def test_what_the_device_does_not_list_is_refused_before_consent(account):
    reset = "qubit q; bit c; h q; barrier q; reset q; x q; c = measure q;"
    branch = "qubit[2] q; bit a; bit b; h q[0]; a = measure q[0]; if (a) x q[1]; b = measure q[1];"
    refuses(account, reset, *MIAMI, saying="ibm_miami cannot run a reset")
    refuses(account, branch, *MIAMI, saying="ibm_miami cannot run an `if`")
    refuses(account, FLIP, *MIAMI, "--shots", 100_001, saying="at most 100000 shots")
    assert account.counts(reset, "--shots", 5) == {"1": 5}


@pytest.mark.parametrize(
    ("allowance", "saying"),
    [
        ({"usage_limit_ru": 50, "usage_consumed_ru": 7.5}, "42.5 of 50 resource units left"),
        ({"usage_limit_seconds": 0, "usage_allocation_ru": 9}, "  9 of 9 resource units left"),
        ({"usage_limit_seconds": 60, "usage_limit_ru": 9}, "60 s left; 9 of 9 resource units"),
    ],
)
def test_the_quote_shows_an_allowance_in_its_own_unit(account, allowance, saying):
    account.stand_in.allowance = allowance
    refuses(account, FLIP, *account.backend, saying=saying)


def test_a_mock_device_is_listed_and_its_job_in_doubt_is_found(account):
    assert "ibm:mock_fez" in account.text("devices", "ibm")
    account.stand_in.trouble("submit", lambda proceed: proceed() and DROPPED)
    assert sum(account.counts(FLIP, "--shots", 9, backend="ibm:mock_fez").values()) == 9
    assert len(account.stand_in.jobs) == 1


def test_a_refused_sampler_points_to_the_executor_which_takes_the_game_up(account):
    account.stand_in.programs = ["executor"]
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="`,program=executor`")
    executor = ["--backend", "ibm:ibm_fez,program=executor", "--yes"]
    assert len(account.json("play", "--file", "game.json", *executor)["measurements"]) == 1
    account.stand_in.programs = []
    account.fails(*PLAY, *executor, code=1, saying="no such program")
    assert "deprecated" not in account.err


def test_ibms_schema_objects_only_to_the_null_that_its_rest_guide_asks_for(account):
    from ibm_quantum_schemas.sampler.version_0_1 import ParamsModel
    from pydantic import ValidationError

    (request,) = account.json("run", "-", *account.backend, "--dry-run", typed=FLIP)["requests"]
    with pytest.raises(ValidationError) as raised:
        ParamsModel.model_validate(request["body"]["params"])
    assert [error["input"] for error in raised.value.errors()] == [None]
