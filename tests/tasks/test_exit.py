"""Packrat's quick exit loses nothing that `dodo.py` leaves for Python to finish."""

from support.game import DODO, noise

LEFT_OPEN = """
def task_log():
    cycle = [open("log.txt", "w")]
    cycle.append(cycle)
    return {"actions": [lambda: bool(cycle[0].write("written"))]}
"""
WITH_A_FINALISER = """
class Log:
    def __del__(self, open=open):
        with open("log.txt", "w") as file:
            file.write("finalised")

log = Log()
"""


def test_a_file_that_is_left_open_is_flushed(game):
    game.draw("s", noise(1))
    game.write("dodo.py", DODO + LEFT_OPEN)
    game.shell()
    assert (game.root / "log.txt").read_text() == "written"


def test_a_global_is_finalised(game):
    game.draw("s", noise(1))
    game.write("dodo.py", DODO + WITH_A_FINALISER)
    game.shell()
    assert (game.root / "log.txt").read_text() == "finalised"
