"""Paid backends behind the web page: a budget, a quota each, and one job for all who wait."""

import json
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

FOR_EVER = 10**9
CHECKERS = ("checkers", ["c3^b4d4", "f6-e5"], "d4xf6")
CHESS = ("split-chess", ["b1^a3c3", "e7e5", "a3^b5c4", "e5e4"], "c2c4")


class Page:
    def __init__(self, account, *flags):
        self.account = account
        self.server = account.start("serve", "--port", 0, *account.backend, "--yes", *flags)
        self.address = urlsplit(self.server.stdout.readline().strip()).netloc
        self.backend = self.ask("menu")["backends"][-1]["name"]

    def ask(self, path, body=None, status=200):
        connection = HTTPConnection(self.address)
        sent = body and json.dumps(body)
        headers = {"Content-Type": "application/json"}
        connection.request("POST" if body else "GET", f"/api/{path}", sent, headers)
        reply = connection.getresponse()
        text = reply.read().decode()
        self.account.said += text
        assert reply.status == status and self.account.stand_in.url not in text, text
        return json.loads(text) if status == 200 else text

    def measure(self, game, moves, move):
        players = {"white": "human", "black": "human", "backend": self.backend}
        key = self.ask("games", {"game": game, "moves": moves, **players})["key"]
        self.act(key, "play", move=move, at=len(moves))
        return key

    def act(self, key, action, **fields):
        return self.ask(f"games/{key}", {"action": action, **fields})

    def until(self, key, is_met):
        state, deadline = self.ask(f"games/{key}"), time.monotonic() + 100
        while not is_met(state["job"]):
            assert time.monotonic() < deadline, state["job"]
            state = self.ask(f"games/{key}?after={state['version']}")
        return state["job"]

    def result(self, key):
        assert self.until(key, lambda job: not job or job["stage"] == "stuck") is None
        return self.ask(f"games/{key}/record")["measurements"][-1]

    def queued(self, key):
        return self.until(key, lambda job: " job " in job.get("status", ""))["status"]

    def stuck(self, key):
        return self.until(key, lambda job: job["stage"] == "stuck")["reason"]

    def experiment(self, path, body):
        report = self.ask(path, body)
        while "task" in report:
            report = self.ask(f"tasks/{report['task']}")
        return report["result"]


def test_a_paid_backend_needs_a_budget_and_consent(account_at):
    account = account_at("ibm")
    account.fails("serve", *account.backend, "--yes", code=2, saying="needs a budget")
    account.fails("serve", *account.backend, "--max-jobs", 5, code=2, saying="--yes agrees")
    assert account.stand_in.jobs == []


def test_waiting_games_share_a_job_that_a_restart_does_not_buy_again(account):
    account.stand_in.queue = FOR_EVER
    page = Page(account, "--max-jobs", 9)
    first = page.measure(*CHECKERS)
    page.queued(first)
    # What changes nothing costs no place in the queue.
    page.act(first, "measure", backend=page.backend, mode="faithful")
    keys = [page.measure(*game) for game in (CHESS, CHECKERS, CHESS)]
    for key in keys:
        page.until(key, lambda job: "next shared job" in job.get("status", ""))
    assert not account.stand_in.jobs[0].cancelled
    # The only game in the first job leaves, so that is cancelled and the next one goes.
    page.act(first, "measure", backend="sim", mode="faithful")
    assert page.result(first)["backend"] == "sim" and account.stand_in.jobs[0].cancelled
    for key in keys:
        page.queued(key)
    (job,) = account.stand_in.jobs[1:]
    page.act(keys.pop(0), "undo")
    assert len(job.shots) == 3 and not job.cancelled

    page.server.kill()
    page.server.wait()
    account.stand_in.queue = 0
    page = Page(account, "--max-jobs", 9)
    results = [page.result(key) for key in keys]
    assert len(account.stand_in.jobs) == 2 and all(job.id in own["job"] for own in results)
    assert results[0]["outcome"] in ("b4", "d4") and results[1]["outcome"] in "01"
    # The two circuits differ in width, so one game's shots would all be invalid in the other.
    assert [(len(own["bitstring"]), own["rejected"]) for own in results] == [(2, 0), (3, 0)]


def test_the_quota_and_the_budget_hold_over_a_restart(account_at):
    account, flags = account_at("ibm"), ["--max-jobs", 2, "--game-jobs", 1]
    page = Page(account, *flags)
    key = page.measure(*CHECKERS)
    assert page.result(key)["origin"] == "unverified"
    page.server.kill()
    page.server.wait()
    page = Page(account, *flags)
    page.act(key, "undo")
    page.act(key, "play", move="d4xf6", at=2)
    assert "quota of 1 paid jobs" in page.stuck(key)
    page.result(page.measure(*CHESS))
    assert "spent its budget" in page.stuck(page.measure(*CHESS))
    assert len(account.stand_in.jobs) == 2

    # The maker of a game between agents has no side, but can still move it on.
    agents = {"white": "random", "black": "random", "backend": page.backend}
    key = page.ask("games", {"game": "cloud-chess", "options": {"start": "960"}, **agents})["key"]
    page.until(key, lambda job: job and job["stage"] == "stuck")
    page.act(key, "measure", backend="sim", mode="faithful")
    assert page.result(key)["backend"] == "sim"


def test_the_lab_and_a_lesson_run_on_a_paid_backend(account_at):
    account = account_at("ibm")
    page = Page(account, "--max-jobs", 5)
    opening = {"game": "checkers", "moves": ["c3^b4d4"], "backend": "sim"}
    key = page.ask("games", {**opening, "white": "human", "black": "human"})["key"]
    trial = {"backends": ["sim", page.backend], "shots": 200, "scale": 1}
    watch = page.ask(f"games/{key}")["watch"]
    page.ask("lab", {**trial, "position": {"key": watch}}, status=403)
    page.ask("lab", {**trial, "position": opening}, status=403)
    report = page.experiment("lab", {**trial, "position": {"key": key}})["report"]
    runs = [(run["origin"], run["shots"]) for run in report["backends"]]
    assert runs == [("simulated", 200), ("unverified", 200)]
    run = {"backend": page.backend, "controls": {"shots": 300, "angle": 45}}
    finding = page.experiment("lessons/bell-test/1/3/run", run)
    assert finding["origin"] == "unverified" and finding["figures"][0]["value"] > 2.4
    assert len(account.stand_in.jobs) == 2


def waiting_experiment(page, path, body):
    reply = page.ask(path, body)
    while " job " not in reply["status"]:
        reply = page.ask(f"tasks/{reply['task']}")


def test_a_restart_loses_no_lab_or_lesson_and_only_a_press_buys_a_new_one(account_at):
    account = account_at("ibm")
    account.stand_in.queue = FOR_EVER
    page = Page(account, "--max-jobs", 5)
    opening = {"game": "checkers", "moves": ["c3^b4d4"], "backend": "sim"}
    key = page.ask("games", {**opening, "white": "human", "black": "human"})["key"]
    lab = {"backends": [page.backend], "shots": 200, "scale": 1, "position": {"key": key}}
    lesson = {"backend": page.backend, "controls": {"shots": 200, "angle": 45}}
    experiments = [("lab", lab), ("lessons/bell-test/1/3/run", lesson)]
    for path, body in experiments:
        waiting_experiment(page, path, body)
        page.server.kill()
        page.server.wait()
        page = Page(account, "--max-jobs", 5)
    assert len(account.stand_in.jobs) == 2
    account.stand_in.queue = 0

    # The page asks for the first by itself, and someone presses again for the second.
    assert page.experiment("lab?resume=true", lab)["report"]["backends"][0]["shots"] == 200
    assert page.experiment(*experiments[1])["origin"] == "unverified"
    for path, body in experiments:
        assert "run it again" in page.ask(f"{path}?resume=true", body, status=409)
    assert len(account.stand_in.jobs) == 2
    page.experiment("lab", lab)
    assert len(account.stand_in.jobs) == 3
