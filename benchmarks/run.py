"""Prints every benchmark in one table. Run it while the machine does nothing else.

python benchmarks/run.py [PART...]
"""

import importlib
import logging
import os
import sys

PARTS = (
    "throughput",
    "options",
    "plugins",
    "counting",
    "interpreted",
    "bots",
    "waiting",
    "features",
    "competition",
    "scaling",
    "analysis",
    "solve",
    "settling",
    "exact",
    "length",
    "search",
    "by_hand",
    "review",
    "recording",
    "environments",
    "tables",
)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `unolab` command does
    logging.getLogger("unolab").setLevel(logging.ERROR)
    line = "| {:<56} | {:<44} | {:<30} |".format
    print(line("What", "Measured", "Target"))
    print(line("-" * 56, "-" * 44, "-" * 30))
    for part in sys.argv[1:] or PARTS:
        for row in importlib.import_module(part).measure():
            print(line(*row), flush=True)


if __name__ == "__main__":
    main()
