"""Compares compiled code with CPython on random programs: `make fuzz`, or `fuzz.py COUNT SEED`."""

import itertools
import sys
from collections import Counter
from contextlib import suppress

import joblib
from hypothesis import HealthCheck, Phase, given, seed, settings

from support.differential import compare
from support.programs import programs

BATCH = 500


def fuzz(count, number, shrink=True):
    """Counts what became of `count` different programs. Raises at a difference."""
    counts, seen = Counter(), set()
    phases = [Phase.generate, Phase.shrink] if shrink else [Phase.generate]

    @settings(
        max_examples=count,
        deadline=None,
        database=None,
        phases=phases,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(programs())
    def agrees(program):
        if program in seen or (len(seen) >= count and not counts["differences"]):
            return
        counts["differences"] += 1
        with suppress(SyntaxError):  # such as := where Python has no room for it
            verdict = compare(program)
            seen.add(program)
            counts.update(programs=1, compiled=not verdict.refusal, answering=verdict.agreed > 0)
            counts.update(agreed=verdict.agreed, raised=verdict.raised, doubted=verdict.doubted)
        counts["differences"] -= 1

    attempts = itertools.count()
    while len(seen) < count:  # some examples repeat a program
        seed(f"{number} {next(attempts)}")(agrees)()
    return counts


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(5000, 1)[len(sys.argv) - 1 :])
    sizes = [min(BATCH, count - done) for done in range(0, count, BATCH)]
    batches = (joblib.delayed(fuzz)(size, first * 1000 + i) for i, size in enumerate(sizes))
    total = sum(joblib.Parallel(n_jobs=-1)(batches), Counter())
    print(
        f"No difference in {total['programs']:,} programs. {total['compiled']:,} compiled, and "
        f"{total['answering']:,} of those gave a value.\n"
        f"Of their calls, {total['agreed']:,} agreed, {total['raised']:,} raised both ways, and "
        f"{total['doubted']:,} were left to Python."
    )
