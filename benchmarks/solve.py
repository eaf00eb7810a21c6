"""`unolab solve` on large random games, whose equilibria play about half of the strategies."""

import subprocess
import sys
import tempfile
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import numpy as np
import pandas as pd


def measure() -> list[tuple[str, str, str]]:
    tables = [
        ("300 strategies", _matrix(300), ""),
        ("1,000 strategies", _matrix(1000), "under 60 s"),
        ("counts of 100 strategies", _counts(100), ""),
    ]
    return [(f"`unolab solve`, {what}", _seconds(text), target) for what, text, target in tables]


def _rates(size: int) -> np.ndarray:
    noise = np.random.default_rng(0).uniform(-0.25, 0.25, (size, size))
    return 0.5 + noise - noise.T


def _matrix(size: int) -> str:
    names = [f"s{index}" for index in range(size)]
    return pd.DataFrame(_rates(size), names, names).to_csv()


def _counts(size: int) -> str:
    rows, columns = np.triu_indices(size, 1)
    wins = np.random.default_rng(1).binomial(100, _rates(size)[rows, columns])
    frame = pd.DataFrame({"player": rows, "opponent": columns, "wins": wins, "losses": 100 - wins})
    return frame.to_csv(index=False)


def _seconds(text: str) -> str:
    """In a new process, imports included."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_text(text)
        before = getrusage(RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "unolab", "solve", str(path)]
        subprocess.run(command, check=True, capture_output=True)
        after = getrusage(RUSAGE_CHILDREN)
    return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f} CPU s"
