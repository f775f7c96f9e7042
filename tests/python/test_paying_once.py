"""Whatever goes wrong, and whenever the program dies, a job is bought once and not lost."""

import gzip
import itertools
import json
import shutil
import sqlite3
import time
import zlib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from account import CAPTURE, PLAY, RESUME
from stand_ins.server import DROPPED, Reply

UNANSWERED = {
    "503": lambda: Reply({"message": "try again"}, 503),
    "dropped": lambda: DROPPED,
    "cut off": lambda: Reply({"id": "a long enough id"}, share=0.5),
    "nonsense": lambda: Reply(b"<html>OK</html>"),
    "timeout": lambda: time.sleep(4) or DROPPED,
}


def is_iqm(account):
    return account.stand_in.backend.startswith("iqm")


def resume(account):
    """Resumes the game, and answers for a provider that cannot be asked about a job in doubt."""
    account.text(*RESUME, "--yes", code=None)
    if is_iqm(account) and "cannot be asked" in account.err:
        (job,) = account.json("jobs")["jobs"]
        found = [own.id for own in account.stand_in.jobs if own.tag == job["tag"]]
        account.text("jobs", *(["adopt", job["tag"], *found] if found else ["forget", job["tag"]]))
        account.text(*RESUME, "--yes")


def assert_decided_by_the_only_job(account):
    (job,), (measured,) = account.stand_in.jobs, account.record()["measurements"]
    assert measured["job"] == job.id and "pending" not in account.record()


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("trouble", UNANSWERED)
def test_an_unanswered_submit_leaves_exactly_one_job(account, trouble, arrives):
    account.environment["KETBOARD_TIMEOUT"] = "3" if trouble == "timeout" else "60"
    account.stand_in.trouble(
        "submit", lambda proceed: (arrives and proceed(), UNANSWERED[trouble]())[1]
    )
    account.text(*PLAY, *account.backend, "--yes", code=1 if is_iqm(account) else 0)
    if is_iqm(account):
        assert len(account.stand_in.steps("submit")) == 1, "--yes must not agree to a second job"
        resume(account)
    assert_decided_by_the_only_job(account)


@pytest.mark.parametrize("provider", ["ibm", "ionq"])
def test_a_job_that_is_listed_late_is_not_sent_again(account_at, provider):
    account = account_at(provider)
    account.environment["KETBOARD_SETTLE"] = "60"
    account.stand_in.trouble("submit", lambda proceed: proceed() and DROPPED)
    account.stand_in.trouble("find", lambda _: Reply({"jobs": [], "next": None}), times=4)
    account.text(*PLAY, *account.backend, "--yes")
    assert len(account.stand_in.steps("submit")) == 1
    assert_decided_by_the_only_job(account)


@pytest.mark.parametrize("provider", ["ibm", "ionq"])
def test_a_job_is_not_sent_again_while_the_list_of_jobs_is_down(account_at, provider):
    account = account_at(provider)
    account.stand_in.trouble("submit", lambda proceed: proceed() and Reply({}, 500))
    account.stand_in.trouble("find", lambda _: Reply({"unexpected": True}))
    account.text(*PLAY, *account.backend, "--yes", code=1)
    resume(account)
    assert_decided_by_the_only_job(account)


def test_braket_finds_a_task_whose_token_it_may_have_forgotten(account_at):
    account = account_at("braket")
    account.stand_in.remembers_tokens = False
    account.stand_in.trouble("submit", lambda proceed: (proceed(), kill(account))[1])
    account.text(*PLAY, *account.backend, "--yes", code=None)
    with sqlite3.connect(account.folder / "home" / "journal.sqlite") as journal:
        journal.execute("UPDATE jobs SET plan = json_set(plan, '$.created', 1.7e9)")
    resume(account)
    assert_decided_by_the_only_job(account)


def kill(account):
    account.processes[-1].kill()
    account.processes[-1].wait()
    return DROPPED


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("provider", ["ibm", "ionq", "braket", "iqm"])
def test_a_kill_at_each_request_leaves_exactly_one_job(account_at, provider, arrives):
    killed_at = set()
    for survived in itertools.count():
        account = account_at(provider)
        account.environment["KETBOARD_HOME"] += str(survived)
        (account.folder / "game.json").unlink(missing_ok=True)
        stand_in = account.stand_in
        stand_in.trouble(None, lambda proceed: proceed(), times=survived)
        stand_in.trouble(None, lambda proceed, a=account: (arrives and proceed(), kill(a))[1])
        account.text(*PLAY, *account.backend, "--yes", code=None)
        if account.processes[0].returncode == 0:
            break
        killed_at.add(stand_in.requests[-1].step)
        if not (account.folder / "game.json").exists():
            assert stand_in.jobs == []
            continue
        was_sent, looked = bool(stand_in.jobs), len(stand_in.steps("calibration"))
        resume(account)
        assert_decided_by_the_only_job(account)
        assert not was_sent or len(stand_in.steps("calibration")) == looked, "it was compiled again"
    assert {"calibration", "submit", "status", "results"} <= killed_at


def test_a_resume_decodes_what_was_sent_whatever_the_mode_is_now(account):
    account.stand_in.trouble("status", lambda _: kill(account))
    account.text(*PLAY, *account.backend, "--yes", "--mode", "literal", code=None)
    # Taking up a job buys nothing, so it needs no consent.
    explained = account.text(*RESUME, "--mode", "compact", "--explain")
    (measured,) = account.record()["measurements"]
    assert (measured["mode"], len(measured["bitstring"])) == ("literal", 3)
    assert "The literal circuit for" in explained
    assert_decided_by_the_only_job(account)


@pytest.mark.parametrize("other", ["game.json", "copy.json"])
def test_two_processes_on_one_game_share_its_job(account, other):
    account.text(*PLAY, *account.backend, code=2)
    shutil.copy(account.folder / "game.json", account.folder / "copy.json")
    account.stand_in.trouble("submit", lambda proceed: time.sleep(0.5) or proceed())
    both = [
        account.start("play", "--file", name, "--yes", "--json") for name in ("game.json", other)
    ]
    # Either may get the file first, and must not sit at its prompt while the other waits.
    with ThreadPoolExecutor(2) as pool:
        first, second = map(json.loads, pool.map(account.finish, both))
    assert first["moves"] == second["moves"]
    assert_decided_by_the_only_job(account)


def test_many_processes_share_a_journal_but_no_shots(account_at):
    account = account_at("iqm")
    (account.folder / "coin.qasm").write_text("qubit q; bit c; h q; c = measure q;")
    account.stand_in.queue = 4
    same = ["run", "coin.qasm", *account.backend, "--yes", "--json"]
    ran = [json.loads(account.finish(each)) for each in [account.start(*same) for _ in range(6)]]
    assert sorted(each["job"] for each in ran) == sorted(job.id for job in account.stand_in.jobs)
    assert account.json("jobs")["total"]["shots"] == 6 * 1024


def test_undo_takes_new_shots(account):
    account.text(*PLAY, *account.backend, "--yes", "--seed", 1, typed="undo\nd4xf6\n")
    first, second = account.stand_in.jobs
    assert account.record()["measurements"][0]["job"] == second.id != first.id


def test_no_valid_shot_leaves_the_game_waiting_for_a_new_job(account):
    account.stand_in.tamper = lambda rows: [[0] * len(row) for row in rows]
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="none was valid")
    account.stand_in.tamper = lambda rows: rows
    resume(account)
    first, second = account.stand_in.jobs
    (measured,) = account.record()["measurements"]
    assert (measured["job"], measured["rejected"]) == (second.id, len(first.shots[0]))


@pytest.mark.parametrize(
    ("fate", "saying"),
    [
        ("failed", "the fridge is warm"),
        ("cancelled", "cancel"),
        ("Cancelled - Ran too long", "too long"),
    ],
)
def test_a_job_that_ends_badly_is_reported_and_a_resume_sends_another(account, fate, saying):
    account.stand_in.fates = [fate]
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying=saying)
    assert len(account.stand_in.jobs) == 1 and account.record()["pending"]["move"] == "d4xf6"
    account.fails(*RESUME, code=2, saying="--yes")
    resume(account)
    assert account.record()["measurements"][0]["job"] == account.stand_in.jobs[1].id


def test_a_refused_submit_gives_the_providers_reason_and_uses_nothing(account):
    account.stand_in.trouble("submit", lambda _: account.stand_in.error(409, "no time is left"))
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="no time is left")
    assert account.json("jobs")["total"]["jobs"] == 0
    account.text(*RESUME, "--yes")
    assert_decided_by_the_only_job(account)


def mangled(value):
    """Each way to replace one part of some JSON with something of another kind."""
    yield from (None, "x", [[2]], {"a": -1})
    if isinstance(value, dict | list):
        for key in list(value)[-4:] if isinstance(value, dict) else range(len(value))[:1]:
            for part in mangled(value[key]):
                copy = value.copy()
                copy[key] = part
                yield copy


@pytest.mark.parametrize("step", ["status", "results"])
def test_broken_replies_leave_the_game_resumable_on_the_same_job(account, step):
    stand_in, seen = account.stand_in, []
    stand_in.trouble(step, lambda proceed: seen.append(proceed()) or kill(account))
    account.text(*PLAY, *account.backend, "--yes", code=None)
    stand_in.queue, whole = 0, seen[0]
    bomb = Reply(gzip.compress(b" " * (65 << 20), 1), headers={"Content-Encoding": "gzip"})
    for reply, saying in [
        (Reply(b"\xff<html>"), "malformed"),
        (Reply(b"[" * 10_000), "malformed"),
        (Reply({"no": "such field"}), "malformed"),
        (bomb, "over 64 MiB"),
    ]:
        stand_in.trouble(step, lambda _, reply=reply: reply)
        account.fails(*RESUME, code=1, saying=saying)
    # A cut-off reply is simply asked for again.
    stand_in.trouble(step, lambda _: replace(whole, share=0.6), times=2)
    account.text(*RESUME)
    assert_decided_by_the_only_job(account)


def test_no_shape_of_results_makes_a_panic_or_a_wrong_answer(account):
    flip, seen = "qubit[2] q; bit[2] c; x q[0]; c = measure q;", []
    account.stand_in.queue = 0
    account.stand_in.trouble("results", lambda proceed: seen.append(proceed()) or kill(account))
    words = ["run", "-", *account.backend, "--shots", 3, "--yes", "--json"]
    account.text(*words, code=None, typed=flip)
    for body in filter(None, mangled(seen[0].body)):
        account.stand_in.troubles = [["results", lambda _, body=body: Reply(body), 9]]
        out = account.text(*words, code=None, typed=flip)
        code = account.processes[-1].returncode
        assert code == 1 and "malformed" in account.err or json.loads(out)["counts"] == {"01": 3}


def test_ibms_packed_shots_cannot_fill_the_memory(account_at):
    account = account_at("ibm")
    data = b64encode(zlib.compress(bytes(65 << 20), 1)).decode()
    tensor = {"data": data, "shape": [260 << 20, 2], "dtype": "bool"}
    account.stand_in.trouble("results", lambda _: Reply({"data": [{"results": {"c": tensor}}]}))
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="over 64 MiB")


def test_iqms_counts_must_be_of_our_own_measurement(account_at):
    account = account_at("iqm")
    counts = [{"measurement_keys": ["b", "a"], "counts": {"01": 10}}]
    account.stand_in.trouble("results", lambda _: Reply(counts))
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="other measurements")


def test_compare_resumes_and_only_then_takes_new_shots(account):
    words = ["compare", *CAPTURE[:2], *account.backend, "sim", "--repeat", 2]
    words += ["--shots", 100, "--yes", "--json"]
    account.stand_in.trouble("submit", lambda proceed: proceed())
    account.stand_in.trouble("results", lambda _: kill(account))
    account.text(*words, code=None)
    looked = len(account.stand_in.steps("calibration"))
    for jobs in 2, 4:
        report = json.loads(account.text(*words))["backends"][0]
        assert [job["id"] for job in report["jobs"]] == [j.id for j in account.stand_in.jobs[-2:]]
        assert len(account.stand_in.jobs) == jobs and report["invalid"] == 0
    assert len(account.stand_in.steps("calibration")) > looked


# Whichever way its capture comes out, one piece is then split.
SPLIT_AGAIN = ["checkers", "-o", "fen=W:Wc3,g1:Bf6,b8", "c3^b4d4", "b8^a7c7", "g1-h2"]
SPLIT_AGAIN += ["f6-e5", "d4xf6"]
PAID_COMMANDS = {
    "run": ["run", "flip.qasm", "--backend"],
    "compare": ["compare", *CAPTURE[:2], "--shots", 10, "--backend"],
    "show": ["show", *CAPTURE[:4], "--backend"],
    "circuit": ["circuit", *CAPTURE[:4], "--backend"],
    "decode": ["decode", *SPLIT_AGAIN, "--counts", "counts.json", "--backend"],
    "check": ["devices", "--check-job"],
    "bank": ["bank", "fill", "checkers", "--games", 1, "--circuits", 1, "--backend"],
}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full disk")
@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("command", PAID_COMMANDS)
def test_results_that_cannot_be_printed_are_not_bought_again(account_at, command, form):
    account = account_at("iqm")
    (account.folder / "flip.qasm").write_text("qubit q; x q;")
    (account.folder / "counts.json").write_text('{"01": 1}')
    words = [*PAID_COMMANDS[command], account.stand_in.backend, "--yes", *form]
    with open("/dev/full", "w") as full:
        account.finish(account.start(*words, stdout=full), code=1)
    assert "No space left" in account.err
    account.text(*words)
    assert len(account.stand_in.jobs) == 1
    # Now they are delivered. A bank that is full needs no more.
    account.text(*words)
    assert len(account.stand_in.jobs) == (1 if command == "bank" else 2)


def test_a_key_from_another_measurement_is_refused(account_at):
    account = account_at("iqm")
    account.stand_in.trouble("status", lambda _: kill(account))
    account.text(*PLAY, *account.backend, "--yes", code=None)
    record = account.record()
    record["options"]["draw"] = "30"
    (account.folder / "game.json").write_text(json.dumps(record))
    account.fails(*RESUME, "--yes", code=2, saying="another measurement")


def lose_the_journal(account):
    """Leaves a game waiting for a job that only another journal knows of."""
    account.stand_in.queue = 10**9
    account.text(*PLAY, *account.backend, "--yes", "--max-wait", 0, code=1)
    account.stand_in.queue = 0
    account.environment["KETBOARD_HOME"] += "-other"


@pytest.mark.parametrize("provider", ["ibm", "ionq", "braket"])
def test_a_job_that_the_journal_does_not_know_is_found_by_its_tag(account_at, provider):
    account = account_at(provider)
    lose_the_journal(account)
    account.text(*RESUME)
    assert_decided_by_the_only_job(account)
    assert len(account.stand_in.steps("submit")) == 1


@pytest.mark.parametrize("way_out", ["the old journal", "sim", "a new job"])
@pytest.mark.parametrize("provider", ["iqm", "ibm"])
def test_a_job_that_cannot_be_found_is_not_bought_again_unasked(account_at, provider, way_out):
    account = account_at(provider)
    lose_the_journal(account)
    # IQM cannot be searched, and other programs have another tag.
    for _ in range(2):
        account.fails(*RESUME, "--yes", "--mode", "literal", code=2, saying="set KETBOARD_HOME")
    assert len(account.stand_in.steps("submit")) == 1
    if way_out == "the old journal":
        account.environment["KETBOARD_HOME"] = str(account.folder / "home")
        account.text(*RESUME)
        assert_decided_by_the_only_job(account)
    elif way_out == "sim":
        account.text(*RESUME, "--backend", "sim")
        assert account.record()["measurements"][0]["backend"] == "sim"
    else:
        record = account.record()
        del record["run"]
        (account.folder / "game.json").write_text(json.dumps(record))
        account.text(*RESUME, "--yes")
        assert account.record()["measurements"][0]["job"] == account.stand_in.jobs[1].id


def test_a_journal_that_cannot_be_used_stops_all_spending_and_is_left_alone(account_at):
    account = account_at("iqm")
    journal = account.folder / "home" / "journal.sqlite"
    journal.parent.mkdir()
    journal.write_bytes(b"not a database, but someone's file")
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="cannot use the job journal")
    assert journal.read_bytes() == b"not a database, but someone's file"
    journal.unlink()
    sqlite3.connect(journal).execute("PRAGMA user_version = 2").connection.close()
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="from a later ketboard")
    assert account.stand_in.jobs == []


def test_a_journal_that_cannot_be_used_does_not_stop_a_game_on_a_free_backend(account_at):
    account = account_at("iqm")
    account.text(*PLAY, *account.backend, code=2)
    (account.folder / "home" / "journal.sqlite").write_bytes(b"not a database any more")
    account.fails(*RESUME, "--yes", code=1, saying="cannot use the job journal")
    account.text(*RESUME, "--backend", "sim")
    assert account.record()["measurements"][0]["backend"] == "sim" and account.stand_in.jobs == []


@pytest.mark.parametrize("damage", ["plan = '{'", "state = x'ff00'", "state = 7"])
def test_a_damaged_entry_stops_only_its_own_game_until_it_is_given_up(account_at, damage):
    account = account_at("iqm")
    account.stand_in.queue = 10**9
    for name in "game.json", "other.json":
        words = ["--save", name, "--yes", "--max-wait", 0]
        account.text("play", *CAPTURE, *account.backend, *words, code=1)
    damaged, sound = account.json("jobs")["jobs"]
    with sqlite3.connect(account.folder / "home" / "journal.sqlite") as journal:
        journal.execute(f"UPDATE jobs SET {damage} WHERE tag = ?", [damaged["tag"]])
    account.stand_in.queue = 0
    for words in ["jobs"], ["jobs", "fetch"]:
        assert [job["id"] for job in account.json(*words)["jobs"]] == [sound["id"]]
        assert f"jobs forget {damaged['tag']}" in account.err
    account.text("play", "--file", "other.json")
    account.fails(*RESUME, "--yes", code=1, saying=f"jobs forget {damaged['tag']}")
    assert len(account.stand_in.jobs) == 2
    account.text("jobs", "forget", damaged["tag"])
    account.text(*RESUME, "--yes")
    assert account.record()["measurements"][0]["job"] == account.stand_in.jobs[2].id
    assert len(account.json("jobs")["jobs"]) == 2 and "damaged" not in account.err


def test_a_journal_of_format_1_gives_back_its_results_limits_and_bank(account_at):
    account, fixtures = account_at("iqm"), Path(__file__).parents[1] / "fixtures" / "format-1"
    (account.folder / "home").mkdir()
    with sqlite3.connect(account.folder / "home" / "journal.sqlite") as journal:
        journal.executescript((fixtures / "journal.sql").read_text())
    shutil.copy(fixtures / "journal-game.json", account.folder / "game.json")
    assert account.json("jobs")["total"]["shots"] == 10 + 20
    assert account.json("bank")["banks"][0]["left"] == 19
    (measured,) = account.json(*RESUME)["measurements"]
    (job,) = account.json("jobs", "fetch", measured["job"])["jobs"]
    assert job["circuits"][0]["outcomes"][measured["bitstring"]] == measured["outcome"]
    assert account.stand_in.steps("status") == []
    account.text(*RESUME, "--yes", typed="undo\nundo\nf6-e5\nd4xf6\n", code=2)
    assert "--max-jobs is 1" in account.err


def test_a_search_that_ignores_the_tag_does_not_hand_out_known_shots(account_at):
    account = account_at("ibm")
    account.text(*PLAY, *account.backend, "--yes")
    account.stand_in.trouble("submit", lambda _: DROPPED)
    account.stand_in.trouble(
        "find", lambda _: Reply({"jobs": [{"id": account.stand_in.jobs[0].id}]})
    )
    account.fails(*PLAY, *account.backend, "--yes", code=1, saying="cannot be asked")
