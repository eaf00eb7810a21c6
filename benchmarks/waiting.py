"""How long a user waits for a whole command, by the clock."""

import tempfile
from collections.abc import Iterator
from statistics import median

from timing import Row, command

MATCH = "match gaur-2p random --rounds 100000"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def warm(line: str, runs: int = 5) -> float:
            command(line, folder)
            return median(command(line, folder).wall for _ in range(runs))

        yield "unolab --help", f"{warm('--help'):.2f} s", "under 0.3 s"
        match = warm(MATCH)
        yield "a warm match of 100,000 rounds", f"{match:.2f} s", "under 1.5 s"
        command("new hoarder", folder)
        added = warm(MATCH.replace("gaur-2p", "hoarder --plugin hoarder.py"), 3) - match
        yield "what a plug-in adds to that", f"{added:.2f} s", "under 0.5 s"
        reproduce = warm("reproduce", 3)
        yield "a warm reproduce", f"{reproduce:.1f} s", "under 15 s"
        cold = command("reproduce", folder, {"UNOLAB_CACHE": f"{folder}/cache"}).wall
        yield "what the first compilation adds to that", f"{cold - reproduce:.1f} s", "under 30 s"
