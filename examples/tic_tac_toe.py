"""Quantum tic-tac-toe. Play it with `ketboard play examples/tic_tac_toe.py`.

On your turn, do one of two things:

- `b2` puts a whole mark on a cell. If a split mark may be there, the cell is measured first, and
  you lose your turn if it is.
- `a1-c3` splits a mark between an empty cell and another. If a mark may be on the second, yours
  spreads there only where that one is not, so the two become entangled.

Once no cell is certainly empty, the whole board is measured. Three certain marks in a line win.
"""

import ketboard
from ketboard import World

ROWS = [[f"{file}{rank}" for file in "abc"] for rank in "321"]
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
LINES = [*ROWS, *COLUMNS, ["a1", "b2", "c3"], ["a3", "b2", "c1"]]
MARKS = {"white": "X", "black": "O"}


def lines_of(world: World, mark: str) -> list[list[float]]:
    """For each line, the chance that each of its cells holds a mark."""
    chances = world.chances(mark)
    return [[chances[cell] for cell in line] for line in LINES]


class TicTacToe(ketboard.Rules):
    """Noughts and crosses, in which a mark can be split between two cells."""

    name = "tic-tac-toe"
    cells = ROWS
    kinds = ("X", "O")

    def moves(self, world: World) -> list[str]:
        chances = world.chances()
        empty = [cell for cell in chances if chances[cell] == 0]
        doubtful = [cell for cell in chances if 0 < chances[cell] < 1]
        splits = [f"{a}-{b}" for a in empty for b in empty + doubtful if a < b or b in doubtful]
        return empty + doubtful + splits

    def play(self, world: World, move: str) -> None:
        mark = MARKS[self.turn(world)]
        if "-" in move:
            first, second = move.split("-")
            world.place(first, mark)
            world.apply("sqrt_iswap", [first, second], mark)
        elif world.measure(move)[move] is None:
            world.place(move, mark)
        if all(world.chances().values()):
            world.measure()

    def status(self, world: World) -> ketboard.Status:
        white, black = ([1, 1, 1] in lines_of(world, mark) for mark in "XO")
        if white != black:
            return "white" if white else "black"
        is_full = all(chance == 1 for chance in world.chances().values())
        return "draw" if white or is_full else "ongoing"

    def evaluate(self, world: World) -> float:
        """A line is worth more the nearer it is to complete, unless the other side blocks it."""
        lines = zip(lines_of(world, "X"), lines_of(world, "O"), strict=True)
        leads = (sum(x) ** 2 * (1 - max(o)) - sum(o) ** 2 * (1 - max(x)) for x, o in lines)
        return sum(leads) / 30


if __name__ == "__main__":
    print(ketboard.Game(TicTacToe, backend="noisy:ibm_fez").play_out("search", "random"))
