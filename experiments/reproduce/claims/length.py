"""Gaur's figures on the length of a round, each beside a fresh measurement.

The paper's tables are the CSV files beside this one. `text.csv` has the figures of its text, each
with the `key` of our row that measures it and the `digits` that were printed. An empty `hand_size`
means every size, and a figure that is given as a range has its middle and its `half_range`.
The exact fractions are given in full: 26/23, 1/23 and 27/19, and for the law 53/46 and
5N/(46(N - 1)).

Where the paper gives no standard error, ours stands in for it, scaled to the paper's sample.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from unolab.experiments.framework.report.parts import Row
from unolab.experiments.length.rows import error_of
from unolab.experiments.length.shortest.constructions import fastest_round
from unolab.experiments.reproduce.claim import Comparison, Finding, Runs

# Our samples are sized so that the four claims take about a minute on two cores.
LENGTH_ROUNDS, LARGE_HAND_ROUNDS = 200_000, 128
SHORTEST_DEALS = {2: 4000, 3: 400, 4: 150}  # The key is the number of players.
ENDGAME_ROUNDS = {10_000: 128, 100_000: 48, 1_000_000: 16}  # The key is the hoard.
EVEN_ENDGAME_ROUNDS = 2  # At an even table they all go the same way.

# These are from the paper: its sample, the decimals that it prints, and its constructed deals.
PAPERS_LENGTH_ROUNDS = 400_000
LENGTH_DIGITS = {"mean_turns": 2, "sd_turns": 2, "first_seat_wins": 4, "last_seat_wins": 4}
BOUND_ATTAINED = ((2, 25, 25), (3, 5, 9))  # Each has the players, the hand size and the turns.
IN_NAMES = {"players": "{}p", "hand_size": "{}-cards"}  # These go into a comparison's name.


def lengths(runs: Runs) -> Finding:
    """Check the table of ordinary rounds, and the slopes and the tails that the text gives."""
    comparisons = []
    for players, papers in _table("round_lengths").groupby("players"):
        _, pairs = _measure(runs, f"{players} players", "lengths", papers, rounds=LENGTH_ROUNDS)
        for paper, row in pairs:
            scale = math.sqrt(row["rounds"] / PAPERS_LENGTH_ROUNDS)
            for key, digits in LENGTH_DIGITS.items():
                error = scale * error_of(row, key)
                comparisons.append(_compare("lengths", row, key, paper[key], error, digits))
            comparisons += _from_text("lengths", [row], scale)
    return Finding("The length of a round under random play.", comparisons)


def shortest(runs: Runs) -> Finding:
    """Check the table of shortest rounds, and the deals that attain the bounds."""
    comparisons, key = [], "share_at_bound"
    for players, papers in _table("shortest").groupby("players"):
        _, pairs = _measure(
            runs, f"{players} players", "shortest", papers, rounds=SHORTEST_DEALS[players]
        )
        for paper, row in pairs:
            theirs, ours = paper["deals"], row["rounds"]
            error = row["sd_turns"] / math.sqrt(theirs)
            comparisons.append(
                _compare("shortest", row, "mean_turns", paper["mean_turns"], error, digits=2)
            )
            # The shares are small and may be zero, so the two samples are pooled for the error,
            # and half a deal is allowed as the usual correction for continuity.
            pooled = (paper[key] * theirs + row[key] * ours) / (theirs + ours)
            error = math.sqrt(pooled * (1 - pooled) * (1 / theirs + 1 / ours))
            share = _compare("shortest", row, key, paper[key], error, digits=4)
            comparisons.append(share._replace(rounding=share.rounding + 0.5 / ours))
    for players, size, turns in BOUND_ATTAINED:
        name = f"shortest-{players}p-{size}-cards-constructed-deal"
        comparisons.append(Comparison(name, turns, fastest_round(players, size)))
    return Finding("The fewest turns in which a deal can end.", comparisons)


def large_hands(runs: Runs) -> Finding:
    """Check the table of large hands, the theory, the limits, and the effect of holding wilds."""
    comparisons, key = [], "turns_per_card"
    for rule, papers in _table("large_hands").groupby("wild_draw_four"):
        claim, settings = f"large-hands-{rule}", {"rules.wild_draw_four": rule}
        result, pairs = _measure(
            runs, rule, "large-hands", papers, rounds=LARGE_HAND_ROUNDS, **settings
        )
        for paper, row in pairs:
            error, ours = paper["standard_error"], error_of(row, key)
            comparisons.append(_compare(claim, row, key, paper[key], error, digits=5))
            # The paper has no error for a loser's cards, so ours is scaled as for the turns.
            error = error / ours * row["left_per_loser_error"] if ours else 0
            figure, digits = paper["left_per_loser"], 5 if rule == "free" else 4
            comparisons.append(_compare(claim, row, "left_per_loser", figure, error, digits))
        theory = {f"{x}_{by}": row[by] for x, row in result.theory.items() for by in row}
        comparisons += _from_text(claim, [theory])
    # The groups come in the order of the alphabet, so this is the result under `restricted`.
    comparisons += _from_text("large-hands-fitted", [x for x in result.limits if "limit" in x])
    for players in 2, 4:
        limit, keeps = result.law.exact_limit(players), result.law.left_per_loser(players)
        law = {"players": players, "limit": float(limit), "loser_keeps": float(keeps)}
        comparisons += _from_text("large-hands-law", [law])

    settings = {
        "players": 2,
        "hand_sizes": 1000,
        "rules.wild_draw_four": "free",
        "strategies": "heuristic:hold_wilds=true:actions=-1",
        "rounds": 1000,
    }
    holding = runs.result("holding wilds", "large-hands", settings)
    comparisons += _from_text("large-hands-holding-wilds", holding.rows)
    return Finding("Turns per card with thousands of cards in each hand.", comparisons)


def endgame(runs: Runs) -> Finding:
    """Check the table of endgames, the reduced model, and the limits of the odd tables."""
    comparisons, key = [], "turns_per_hoard_card"
    largest = {}  # This has each table's row with the largest hoard.
    table = _table("endgame").rename(columns={"hoard": "hand_size"})
    for (hoard, is_odd), papers in table.groupby(["hand_size", table["players"] % 2]):
        settings = {"rounds": ENDGAME_ROUNDS[hoard] if is_odd else EVEN_ENDGAME_ROUNDS}
        if hoard != min(ENDGAME_ROUNDS):  # The model does not depend on the hoard.
            settings["model_rounds"] = 0
        result, pairs = _measure(
            runs, f"{'odd' if is_odd else 'even'} {hoard}", "endgame", papers, **settings
        )
        for paper, row in pairs:
            comparisons.append(
                _compare("endgame", row, key, paper[key], paper["standard_error"], digits=4)
            )
            largest[row["players"]] = row
        comparisons += _from_text("endgame-model", result.reduced_model)
    comparisons += _from_text("endgame", largest.values())
    return Finding("Turns per hoarded Wild Draw Four, and the odd tables' limits.", comparisons)


@cache
def _table(name: str) -> Any:
    """Read one of the paper's tables into a frame."""
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))


def _measure(
    runs: Runs, part: str, config: str, papers: Any, **settings: Any
) -> tuple[Any, list[tuple[Row, Row]]]:
    """Run a bundled config for the tables and hand sizes in `papers`, some rows of the paper.

    Return the result, and each of the paper's rows paired with ours.
    """
    grid = {"players": list(papers["players"]), "hand_sizes": list(papers["hand_size"])}
    result, cell = runs.result(part, config, grid | settings), itemgetter("players", "hand_size")
    return result, [
        (a, b) for a in papers.to_dict("records") for b in result.rows if cell(a) == cell(b)
    ]


def _from_text(claim: str, rows: Iterable[Row], scale: float = 1) -> Iterator[Comparison]:
    """Compare our rows with the figures that the paper's text gives for them.

    `scale` turns our standard error into the paper's, for a figure that has none.
    """
    figures = _table("text").fillna(0).itertuples(index=False)
    for row, (about, players, size, key, value, digits, error, half) in product(rows, figures):
        if (about, players) == (claim, row.get("players", 0)) and size in (0, row.get("hand_size")):
            found = _compare(claim, row, key, value, error or scale * error_of(row, key), digits)
            within = f"-within-{value - half:g}-to-{value + half:g}" if half else ""
            yield found._replace(name=found.name + within, rounding=found.rounding + half)


def _compare(
    claim: str, row: Row, key: str, figure: float, error: float, digits: int
) -> Comparison:
    """Compare a key of our row with a figure that has this standard error and so many decimals."""
    cell = [form.format(row[part]) for part, form in IN_NAMES.items() if part in row]
    name = "-".join([claim, *cell, key]).replace("_", "-")
    combined = math.hypot(error, error_of(row, key))
    measured = row.get(key, math.nan)  # Under other rules it may have no meaning.
    return Comparison(name, figure, measured, combined, 0.5 / 10**digits, f".{digits + 1}f")
