import ketboard

TAG = "<img src=x onerror=alert(1)>"


class MarkedUp(ketboard.Rules):
    """<script>alert(2)</script>"""

    name = "<b>a/b?</b>"
    cells = (TAG, "two words", "third")
    kinds = ("<i>", "&amp;")

    def start(self, world):
        world.place("third", "<i>")

    def moves(self, world):
        return [f"look at {TAG}", "fail"] if world.moves_played else ["<u>split</u> it"]

    def play(self, world, move):
        if move == "fail":
            raise ValueError(TAG)
        if world.moves_played:
            world.measure(TAG)
        else:
            world.split("third", TAG, "two words")

    def status(self, world):
        return "draw" if world.moves_played == 2 else "ongoing"
