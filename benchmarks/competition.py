"""How long a class's competition takes by the clock, and then a resubmission."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Row, command

BOT = """
import os, random, time
from unolab import Bot

{top}

class Mine(Bot):
    def __init__(self):
        self.seen = []

    def choose_card(self, view):
        self.seen.append(view.top)
        {body}
        return max(view.playable, key=lambda card: {weight} * card.points + random.random())
"""
BROKEN = (
    ("def f(:", "pass"),
    ("import no_such_thing", "pass"),
    ("while True: pass", "pass"),
    ("input('Ready?')", "pass"),
    ("", "while True: pass"),
    ("", "time.sleep(99)"),
    ("", "os._exit(0)"),
    ("", "1 / (view.hand_size - 18)"),
)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        (entries := Path(folder, "entries")).mkdir()
        for number, (top, body) in enumerate([*[("", "pass")] * 12, *BROKEN]):
            (entries / f"{number}.py").write_text(BOT.format(top=top, body=body, weight=number - 6))
        first = command("compete entries", folder).wall
        yield "a competition of twelve bots and eight broken files", f"{first:.0f} s", "under 120 s"
        (entries / "0.py").write_text(BOT.format(top="", body="pass", weight=0.5))
        share = command("compete entries", folder).wall / first
        yield "the same after one resubmission / the first", f"{share:.2f} x", "under 0.3 x"
