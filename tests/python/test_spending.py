"""Consent, limits, dry runs and banks."""

import json

import pytest
from account import CAPTURE, PLAY, RESUME
from stand_ins.server import Reply

GAME = ["play", "checkers", "--white", "random", "--black", "random", "--seed", 3]
QUOTES = {
    "ibm": ["open (free)", "12 jobs", "555 of 600 s left", "about 3 s"],
    "ionq": ["a wait of about 2m", "about 0.10 USD"],
    "braket": ["12 tasks", "0.002 USD a shot", "Weekdays 09:00", "about 0.32 USD"],
    "iqm": ["--max-cost cannot hold it"],
}


def test_without_a_terminal_or_yes_nothing_is_sent_but_the_price_is_shown(account):
    account.text(*PLAY, *account.backend, code=2, typed="y\n")
    backend = account.stand_in.backend
    for words in [backend, "10 shots of 1 circuit", "--yes", *QUOTES[backend.split(":")[0]]]:
        assert words in account.err
    # A record is data: naming a paid backend in it agrees to nothing.
    account.fails(*RESUME, code=2, saying="--yes")
    account.text("show", "--file", "game.json")
    assert account.stand_in.jobs == []


@pytest.mark.parametrize(("answer", "code"), [("", 2), ("no", 2), ("y", 0)])
def test_a_person_is_asked_once(account_at, answer, code):
    account = account_at("iqm")
    game = account.at_terminal(*GAME, *account.backend)
    game.expect_exact("[y/N]")
    assert account.stand_in.jobs == []
    game.sendline(answer)
    assert "[y/N]" not in game.read() and game.wait() == code
    assert len(account.stand_in.jobs) > 2 if code == 0 else account.stand_in.jobs == []


@pytest.mark.parametrize(
    ("provider", "flag", "limit"),
    [
        ("iqm", "--max-jobs", 2),
        ("iqm", "--max-shots", 29),
        ("ibm", "--max-seconds", 5),
        ("ionq", "--max-cost", 0.29),
        ("braket", "--max-cost", "$0.90"),
    ],
)
def test_a_limit_holds_across_a_resume_until_it_is_raised(account_at, provider, flag, limit):
    account = account_at(provider)
    start = [*GAME, *account.backend, "--save", "game.json", "--yes", flag, limit]
    for words in start, [*RESUME, "--yes"], [*RESUME, "--yes", flag, limit]:
        account.fails(*words, code=2, saying=flag)
        assert len(account.stand_in.jobs) == 2
    assert account.json(*RESUME, "--yes", flag, 5000)["status"] != "ongoing"


def test_ibm_is_told_the_seconds_that_are_left_and_its_bill_replaces_our_estimate(account_at):
    account = account_at("ibm")
    account.stand_in.seconds = 7
    account.fails(*GAME, *account.backend, "--yes", "--max-seconds", 15, code=2, saying="14 used")
    assert [job.request["cost"] for job in account.stand_in.jobs] == [15, 8]
    assert account.json("jobs")["backends"]["ibm:ibm_fez"]["seconds"] == 14


def test_the_default_limits_are_safe_and_cover_all_of_a_comparisons_backends(account_at):
    account = account_at("ionq")
    words = ["compare", *CAPTURE[:2], "--yes", *account.backend]
    account.fails(*words, "--shots", 6000, code=2, saying="--max-cost is 50")
    assert account.stand_in.jobs == []
    account.fails(*words, "ionq:qpu.aria-1", "--shots", 3000, code=2, saying="needs 60 more")
    assert account.stand_in.jobs == []
    account.stand_in.price = None
    account.text(*words, "--shots", 100)
    assert "the provider gives none" in account.err


def test_a_dry_run_prints_the_request_and_changes_nothing(account):
    (request,) = account.json(*PLAY, *account.backend, "--dry-run")["requests"]
    assert account.stand_in.jobs == [] and not (account.folder / "game.json").exists()
    assert account.json("jobs")["jobs"] == []
    assert request["address"].startswith(account.stand_in.url)
    account.text(*PLAY, *account.backend, "--yes")
    (job,) = account.stand_in.jobs
    sent = json.dumps(job.request).split(job.tag)
    assert json.dumps(request["body"]).startswith(sent[0])
    assert json.dumps(request["body"]).endswith(sent[-1])


def test_jobs_lists_and_totals(account_at):
    account = account_at("ionq")
    game = account.json(*GAME, *account.backend, "--yes")
    shots = sum(len(rows) for job in account.stand_in.jobs for rows in job.shots)
    jobs = len({measured["move"] for measured in game["measurements"]})
    total = account.json("jobs")["total"]
    assert (total["jobs"], total["shots"]) == (jobs, shots)
    assert total["cost"] == {"USD": pytest.approx(shots / 100)}
    listing = account.text("jobs")
    assert all(job.id in listing for job in account.stand_in.jobs) and "checkers, move" in listing
    account.fails("jobs", "fetch", "nonesuch", code=2, saying="no job")


def test_a_bank_is_filled_in_one_job_and_plays_offline(account):
    backend = account.stand_in.backend
    fill = ["bank", "fill", "checkers", *account.backend, "--circuits", 12, "--games", 3, "--yes"]
    filled = account.json(*fill, "-o", "level=1")
    (job,) = account.stand_in.jobs
    assert filled["left"] == sum(map(len, job.shots)) and 0.5 < filled["coverage"] <= 1
    assert account.json(*fill, "-o", "level=1")["added"] == 0
    heard = len(account.stand_in.requests)
    del account.environment[account.stand_in.secret_variable]
    said = account.text(*PLAY, "--backend", f"bank:{backend}")
    (measured,) = account.record()["measurements"]
    assert (measured["backend"], measured["job"]) == (f"bank:{backend}", job.id)
    assert job.id in said and measured["date"][:10] in said
    assert len(account.stand_in.requests) == heard


def test_a_bank_asks_on_a_miss(account_at):
    account = account_at("iqm")
    # It holds only a merge, which gives no even odds at any cut.
    account.text("bank", "fill", *PLAY[1:3], "h6-g5", "b4d4^c5", *account.backend, "--yes")
    game = account.at_terminal(*PLAY, "--backend", "bank:iqm:garnet", "--mode", "literal")
    game.expect_exact("Measure on which backend instead")
    game.sendline("iqm:garnet")
    game.expect_exact("[y/N]")
    game.sendline("y")
    game.expect_exact("Black> ")
    assert account.record()["measurements"][0]["job"] == account.stand_in.jobs[1].id
    assert account.record()["backend"] == "bank:iqm:garnet"


def test_a_price_that_goes_missing_does_not_lift_the_limit(account_at):
    account = account_at("ionq")
    account.stand_in.trouble("price", lambda proceed: proceed())
    account.stand_in.trouble("price", lambda _: account.stand_in.error(404, "gone"), times=99)
    account.fails(*GAME, *account.backend, "--yes", "--max-cost", 0.29, code=2, saying="--max-cost")
    assert len(account.stand_in.jobs) == 2


def test_a_stored_job_obeys_todays_limits_and_a_dry_run_does_not_change_them(account_at):
    account = account_at("ionq")
    account.stand_in.trouble("submit", lambda _: Reply({}, 429, {"Retry-After": 99}))
    account.text(*PLAY, *account.backend, "--yes", "--max-wait", 0, code=1)
    account.fails(*RESUME, "--yes", "--max-jobs", 0, code=2, saying="--max-jobs is 0")
    assert len(account.json(*RESUME, "--dry-run", "--max-jobs", 9)["requests"]) == 1
    account.fails(*RESUME, "--yes", code=2, saying="--max-jobs is 0")
    assert account.stand_in.jobs == []


def test_repeats_are_quoted_and_allowed_as_a_whole(account_at):
    account = account_at("ionq")
    words = ["compare", *CAPTURE[:2], *account.backend, "--shots", 10, "--repeat", 5]
    account.fails(*words, code=2, saying="about 0.50 USD")
    account.fails(*words, "--yes", "--max-jobs", 3, code=2, saying="needs 5 more")
    assert account.stand_in.jobs == []
    account.text(*words, "--yes", "--max-jobs", 5)


def test_a_bank_is_not_recalibrated_or_used_up_by_accident(account_at):
    account = account_at("ionq")
    fill = ["bank", "fill", "checkers", *account.backend, "--circuits", 1, "--games", 1, "--yes"]
    account.text(*fill)
    account.stand_in.bad_qubits = {0}
    account.fails(*fill, code=2, saying="--recalibrate")
    words = ["compare", *CAPTURE[:2], "--backend", "bank:ionq:qpu.forte-1", "--dry-run"]
    account.fails(*words, code=2, saying="use up")
    assert account.json(*fill, "--recalibrate")["added"] > 0


COMPARE = ["compare", *CAPTURE[:2], "--shots", 10]


def test_a_comparison_sends_nothing_until_every_provider_is_allowed(account_at):
    ibm, ionq = account_at("ibm"), account_at("ionq")
    for name in "KETBOARD_IONQ_URL", "IONQ_API_KEY":
        ibm.environment[name] = ionq.environment[name]
    words = [*COMPARE, *ibm.backend, *ionq.backend]
    ibm.fails(*words, "--yes", "--max-cost", 0.05, code=2, saying="--max-cost is 0.05: 0 used")
    ibm.fails(*words, "--yes", "--max-jobs", 1, code=2, saying="needs 2 more")
    asked = ibm.at_terminal(*words)
    for answer in "y", "n":
        asked.expect_exact("[y/N]")
        asked.sendline(answer)
    assert "did not agree" in asked.read() and asked.wait() == 2
    assert ibm.stand_in.jobs == ionq.stand_in.jobs == []
    ibm.text(*words, "--yes", "--max-jobs", 2)
    assert len(ibm.stand_in.jobs) == len(ionq.stand_in.jobs) == 1


@pytest.mark.parametrize(
    ("then", "bought"), [(["ionq:qpu.aria-1"], 1), ([], 0), (["ionq:simulator"], 1)]
)
def test_a_failed_backend_leaves_a_partial_report_and_the_others_are_not_bought_again(
    account_at, then, bought
):
    account = account_at("ionq")
    account.stand_in.fates = ["done", "failed"]
    words = [*COMPARE, "--yes", *account.backend]
    files = ["--out", "a.html", "--out", "a.csv", "--save", "kept.json"]
    report = account.json(*words, "ionq:qpu.aria-1", *files, code=1)
    done, _ = account.stand_in.jobs
    assert [backend["jobs"][0]["id"] for backend in report["backends"]] == [done.id]
    (failed,) = report["failed"]
    assert report["partial"] and failed["backend"] == "ionq:qpu.aria-1"
    assert "the fridge is warm" in failed["error"] and "the fridge is warm" in account.err
    assert all("partial" in (account.folder / name).read_text() for name in ("a.html", "a.csv"))
    assert "This report is partial" in account.text("compare", "--load", "kept.json")

    report = account.json(*words, *then)
    assert "partial" not in report and report["backends"][0]["jobs"][0]["id"] == done.id
    assert len(account.stand_in.jobs) == 2 + bought
    assert account.json(*words)["backends"][0]["jobs"][0]["id"] != done.id, "those were delivered"


def test_a_backend_that_is_dropped_keeps_its_job_for_later(account_at):
    account = account_at("ionq")
    words, names = [*COMPARE, "--yes", "--backend"], [account.stand_in.backend, "ionq:qpu.aria-1"]
    account.stand_in.queue = 10**9
    account.text(*words, *names, "--max-wait", 0, code=1)
    account.stand_in.queue = 0
    for name in names:
        account.text(*words, name)
    assert len(account.stand_in.jobs) == 2


def test_a_job_that_was_never_sent_is_not_totalled(account_at):
    account = account_at("ionq")
    account.stand_in.trouble("submit", lambda _: Reply({}, 429, {"Retry-After": 99}))
    account.text(*PLAY, *account.backend, "--yes", "--max-wait", 0, code=1)
    listing = account.json("jobs")
    assert [job["stage"] for job in listing["jobs"]] == ["ready"]
    nothing = {"jobs": 0, "shots": 0, "seconds": 0, "cost": {}}
    assert listing["total"] == listing["backends"][account.stand_in.backend] == nothing


def test_a_command_in_another_folder_is_told_of_the_open_job_that_it_duplicates(account_at):
    account = account_at("ibm")
    account.stand_in.queue = 10**9
    compare = ["compare", "checkers", "c3^b4d4", *account.backend]
    account.text(*compare, "--yes", "--max-wait", "1ms", code=None)
    (job,) = account.stand_in.jobs
    account.folder /= "elsewhere"
    account.folder.mkdir()
    account.fails(*compare, code=2, saying=f"job {job.id} (compare: ")
    account.text("compare", "checkers", "g3^f4h4", *account.backend, code=2)
    assert job.id not in account.err and len(account.stand_in.jobs) == 1
