"""What a review costs, beside the advisor's own match, on one core."""

from collections.abc import Iterator
from functools import partial

from timing import Row, side_by_side

import unolab


def review(rules: str, rounds: int) -> int:
    return unolab.review("gaur-4p", rules=rules, rounds=rounds, jobs=1).rounds


def match(rules: str, rounds: int) -> int:
    return unolab.match("expert", "gaur-2p", rules=rules, rounds=rounds, jobs=1).rounds


def measure() -> Iterator[Row]:
    for rules, rounds, target in ("paper", 20_000, "under 120 s"), ("official", 1000, ""):
        works = (partial(work, rules, rounds) for work in (review, match))
        rate, ratio = side_by_side(*works, pairs=1)
        yield f"a review of 20,000 rounds, {rules} rules", f"{20_000 / rate:.1f} CPU s", target
        yield "that, in matches of expert of the same length", f"{1 / ratio:.1f} x", ""
