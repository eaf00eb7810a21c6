"""Exact solutions: beside OpenSpiel's CFR+ on one tree, and past ten million information sets.

    python benchmarks/exact.py [ITERATIONS]

Given a number, it stops OpenSpiel after so many iterations, and leaves out the large game.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pyspiel
from timing import Row, command

import unolab

TOLERANCE = 1e-5
BARE = dict.fromkeys(("zero", "skip", "reverse", "draw_two", "wild_draw_four"), 0)
DECK = BARE | {"colors": 3, "highest": 2, "number": 1, "skip": 1, "wild": 1}
CONFIG = {"experiment": "exact", "rules": {"hand_size": 3, "reshuffle": False, "deck": DECK}}


def measure() -> list[Row]:
    return [beside_openspiel(sys.maxsize), largest()]


def beside_openspiel(most: int) -> Row:
    """Our time has the tree and the certificates in it. OpenSpiel's has only its iterations."""
    unolab.run(CONFIG | {"rules": CONFIG["rules"] | {"max_turns": 1}})  # compiles
    started = time.process_time()
    result = unolab.run(CONFIG, tolerance=TOLERANCE)
    ours = time.process_time() - started
    with tempfile.TemporaryDirectory() as folder:
        game = pyspiel.load_efg_game(result.export(Path(folder, "game.efg")).read_text())
    solver, theirs, done, gap = pyspiel.CFRPlusSolver(game), 0.0, 0, 1.0
    while gap > TOLERANCE and done < most:
        started = time.process_time()
        for _ in range(min(1 + done // 8, most - done)):  # as often as we check
            solver.evaluate_and_update_policy()
            done += 1
        theirs += time.process_time() - started
        if done >= min(most, 16):
            gap = pyspiel.exploitability(game, solver.average_policy())
    what = f"`exact` to {TOLERANCE:.5f} on {result.summary['nodes']:,} nodes"
    measured = (
        f"{ours:.2f} CPU s, {result.summary['iterations']} iterations; CFR+ {theirs:.0f} s to "
        f"{gap:.2g} in {done}: {theirs / ours:.0f} times"
    )
    return what, measured, "50 times; aim for 200"


def largest() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        run = command("run exact-large --out large", folder)
        found = json.loads(Path(folder, "large/summary.json").read_text())
    what = f"`exact-large`: {found['information_sets']:,} information sets"
    measured = f"{run.wall:.0f} s, {run.megabytes / 1000:.1f} GB, to {found['exploitability']:.2g}"
    return what, measured, "1,200 s, 16 GB, to 0.0001"


if __name__ == "__main__":
    print(*([beside_openspiel(int(sys.argv[1]))] if sys.argv[1:] else measure()), sep="\n")
