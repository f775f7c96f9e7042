"""A person at a real terminal."""

import os

import pexpect


def test_colour_completion_editing_and_history(ketboard):
    environment = {**os.environ, "TERM": "xterm-256color", "CLICOLOR_FORCE": "1", "NO_COLOR": ""}
    words = ["play", "checkers", "--black", "human"]
    game = pexpect.spawn(ketboard.path, words, env=environment, encoding="utf-8", timeout=60)
    game.expect_exact("\x1b[48;5;65m  ●  ")
    game.expect_exact("White> ")
    game.send("c3^\t\r")
    game.expect_exact("White plays c3^b4d4")
    game.expect_exact("Black> ")
    game.send("h6-g4\r")
    game.expect_exact("light square")
    game.expect_exact("Black> ")
    game.send("\x1b[A\x7f5\r")
    game.expect_exact("Black plays h6-g5")
    game.expect_exact("White> ")
    game.sendeof()
    game.expect_exact("To go on: ketboard play checkers")
    game.expect(pexpect.EOF)
    assert game.wait() == 0
