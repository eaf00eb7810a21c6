"""Compares compiled code with CPython on random programs: `make fuzz`, or `fuzz.py COUNT SEED`.

The programs are tried in batches. A difference is shrunk and printed, and ends its own batch only.
"""

import gc
import itertools
import resource
import signal
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import joblib
from hypothesis import HealthCheck, Phase, given, seed, settings

from support.differential import compare
from support.programs import programs

BATCH = 250
SECONDS, BYTES = 30, 6 * 2**30  # Some programs grow a list or a number without end.


class Endless(BaseException):
    pass


def give_up(*_):
    raise Endless


def compare_in_time(program):
    """Compare a program, unless that takes too much of the processor's time."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        return compare(program)
    except Endless:
        print(f"Left out after {SECONDS} s in {traceback.format_exc(-3)}\n{program}", flush=True)
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def run_batch(count, number):
    """Return the counts of one batch, or else print its failure and count that.

    It gets a process of its own, since LLVM never frees machine code, and a fault may crash it.
    """
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(fuzz_within_limits, count, number).result()
    except Exception:
        print(f"Batch {number} failed.\n{traceback.format_exc()}", flush=True)
        return Counter(failures=1)


def fuzz_within_limits(count, number):
    signal.signal(signal.SIGPROF, give_up)
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    gc.set_threshold(200_000, 20, 20)  # Collecting would take a quarter of the time.
    return fuzz(count, number, compare=compare_in_time)


def fuzz(count, number, shrink=True, compare=compare):
    """Count what became of `count` different programs. Raise at a difference."""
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
        if program in seen or (counts["programs"] >= count and not counts["differences"]):
            return
        counts["differences"] += 1
        with suppress(SyntaxError):  # A program may have := where Python has no room for it.
            verdict = compare(program)
            seen.add(program)
            if verdict:
                counts.update(
                    programs=1, compiled=not verdict.refusal, answering=verdict.agreed > 0
                )
                counts.update(agreed=verdict.agreed, raised=verdict.raised, doubted=verdict.doubted)
        counts["differences"] -= 1

    attempts = itertools.count()
    while counts["programs"] < count:  # Some examples repeat a program.
        seed(f"{number} {next(attempts)}")(agrees)()
    return counts


def main(count=5000, first=1):
    sizes = [min(BATCH, count - done) for done in range(0, count, BATCH)]
    batches = (joblib.delayed(run_batch)(size, first * 1000 + i) for i, size in enumerate(sizes))
    total = Counter()
    for counts in joblib.Parallel(-1, prefer="threads", return_as="generator_unordered")(batches):
        total += counts
        print(f"{total['programs']:,} programs so far.", flush=True)
    if total["failures"]:
        sys.exit(f"{total['failures']} of {len(sizes)} batches failed.")
    print(
        f"No difference in {total['programs']:,} programs. {total['compiled']:,} compiled, and "
        f"{total['answering']:,} of those gave a value.\n"
        f"Of their calls, {total['agreed']:,} agreed, {total['raised']:,} raised both ways, and "
        f"{total['doubted']:,} were left to Python."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
