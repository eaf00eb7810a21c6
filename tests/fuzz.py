"""Compares compiled code with CPython on random programs: `make fuzz`, or `fuzz.py COUNT SEED`."""

import itertools
import resource
import signal
import sys
import traceback
from collections import Counter
from contextlib import suppress

import joblib
from hypothesis import HealthCheck, Phase, given, seed, settings

from support.differential import compare
from support.programs import programs

BATCH = 250
SECONDS, BYTES = 30, 6 * 2**30  # for one program. Some grow a list or a number without end.


class Endless(BaseException):
    pass


def give_up(*_):
    raise Endless


def compare_in_time(program):
    signal.alarm(SECONDS)
    try:
        return compare(program)
    except Endless:
        print(f"Left out after {SECONDS} s in {traceback.format_exc(-3)}\n{program}", flush=True)
        return None
    finally:
        signal.alarm(0)


def fuzz_in_worker(count, number):
    signal.signal(signal.SIGALRM, give_up)
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    return fuzz(count, number, compare=compare_in_time)


def fuzz(count, number, shrink=True, compare=compare):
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
            if verdict:
                counts.update(
                    programs=1, compiled=not verdict.refusal, answering=verdict.agreed > 0
                )
                counts.update(agreed=verdict.agreed, raised=verdict.raised, doubted=verdict.doubted)
        counts["differences"] -= 1

    attempts = itertools.count()
    while len(seen) < count:  # some examples repeat a program
        seed(f"{number} {next(attempts)}")(agrees)()
    return counts


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), *(5000, 1)[len(sys.argv) - 1 :])
    sizes = [min(BATCH, count - done) for done in range(0, count, BATCH)]
    batches = (
        joblib.delayed(fuzz_in_worker)(size, first * 1000 + i) for i, size in enumerate(sizes)
    )
    total = Counter()
    for counts in joblib.Parallel(n_jobs=-1, return_as="generator_unordered")(batches):
        total += counts
        print(f"{total['programs']:,} programs so far.", flush=True)
    print(
        f"No difference in {total['programs']:,} programs. {total['compiled']:,} compiled, and "
        f"{total['answering']:,} of those gave a value.\n"
        f"Of their calls, {total['agreed']:,} agreed, {total['raised']:,} raised both ways, and "
        f"{total['doubted']:,} were left to Python."
    )
